import type { ReactNode } from "react";
import { Heading, type HeadingProps } from "../app/heading.tsx";

/** One page of the dashboard, beside its menu. */
export function Section({ children, ...heading }: HeadingProps & { children: ReactNode }) {
  return (
    <>
      <Heading {...heading} />
      {children}
    </>
  );
}
