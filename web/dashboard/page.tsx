import { Page } from "../app/page.tsx";

export default function DashboardPage() {
  return <Page title="Dashboard" />;
}
