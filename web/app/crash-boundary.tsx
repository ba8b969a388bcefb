import { Component, type ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { Empty } from "../ui/states.tsx";

/** The usual cause is a page's code that did not arrive, as after an upgrade of the server. */
export class CrashBoundary extends Component<{ children: ReactNode }, { hasCrashed: boolean }> {
  override state = { hasCrashed: false };

  static getDerivedStateFromError() {
    return { hasCrashed: true };
  }

  override render() {
    if (!this.state.hasCrashed) return this.props.children;
    return (
      <main>
        <Empty
          title="This page could not be shown"
          action={<Button onClick={() => location.reload()}>Reload</Button>}
        />
      </main>
    );
  }
}
