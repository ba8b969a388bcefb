import { type ReactNode } from "react";
import { Header } from "./header.tsx";
import { Heading, type HeadingProps, useTitle } from "./heading.tsx";
import styles from "./layout.module.css";

interface FrameProps {
  /** For the browser's tab, unless a `Heading` names it. */
  title?: string;
  width?: "narrow" | "medium" | "wide";
  children?: ReactNode;
}

/** The header and the main column, for a page that draws its own `h1`. */
export function Frame({ title, width = "wide", children }: FrameProps) {
  useTitle(title);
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

export function Page({ width, children, ...heading }: HeadingProps & Omit<FrameProps, "title">) {
  return (
    <Frame width={width}>
      <Heading {...heading} />
      {children}
    </Frame>
  );
}
