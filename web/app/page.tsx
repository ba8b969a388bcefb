import { type ReactNode, useEffect } from "react";
import { config } from "./config.ts";
import { Header } from "./header.tsx";
import styles from "./layout.module.css";

interface FrameProps {
  /** For the browser's tab. */
  title: string;
  width?: "narrow" | "medium" | "wide";
  children?: ReactNode;
}

/** The header and the main column, for a page that draws its own `h1`. */
export function Frame({ title, width = "wide", children }: FrameProps) {
  useEffect(() => {
    document.title = `${title} · ${config.name}`;
  }, [title]);
  return (
    <>
      <a className={styles.skip} href="#main">
        Skip to content
      </a>
      <Header />
      <main id="main" className={styles.main} data-width={width}>
        {children}
      </main>
    </>
  );
}

interface PageProps extends FrameProps {
  lead?: ReactNode;
  actions?: ReactNode;
}

export function Page({ lead, actions, children, ...frame }: PageProps) {
  return (
    <Frame {...frame}>
      <div className="row spread">
        <div className="stack tight">
          <h1>{frame.title}</h1>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </Frame>
  );
}
