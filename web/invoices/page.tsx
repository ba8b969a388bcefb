import { Page } from "../app/page.tsx";

export default function InvoicesPage() {
  return <Page title="Invoices" />;
}
