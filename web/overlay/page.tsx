import { Page } from "../app/page.tsx";

export default function OverlayPage() {
  return <Page title="Overlay" />;
}
