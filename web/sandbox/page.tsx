import { Page } from "../app/page.tsx";

export default function SandboxPage() {
  return <Page title="Sandbox" />;
}
