import { Page } from "../app/page.tsx";

export default function MembershipsPage() {
  return <Page title="Memberships" />;
}
