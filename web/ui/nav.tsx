import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";

interface NavLinkProps {
  href: string;
  /** Without it, the link is also current on the pages below its own. */
  exact?: boolean;
  children: ReactNode;
}

export function NavLink({ href, exact, children }: NavLinkProps) {
  const [path] = useLocation();
  const isCurrent = path === href || (!exact && path.startsWith(`${href}/`));
  return (
    <Link href={href} aria-current={isCurrent ? "page" : undefined}>
      {children}
    </Link>
  );
}

/** The sections of a page, as a row of `NavLink`s. */
export function Tabs({ label, children }: { label: string; children: ReactNode }) {
  return (
    <nav className="tabs" aria-label={label}>
      {children}
    </nav>
  );
}
