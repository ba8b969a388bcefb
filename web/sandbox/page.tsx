import { Page } from "../app/page.tsx";
import { ClockCard } from "./clock.tsx";
import { Inbox } from "./inbox.tsx";
import { InvoiceCard } from "./invoice.tsx";
import { RolesCard } from "./roles.tsx";
import styles from "./sandbox.module.css";
import { TipCard } from "./tip.tsx";

export default function SandboxPage() {
  return (
    <Page
      title="Sandbox"
      lead="Ledgerbell is a backend for getting paid on Stellar: it follows the chain, keeps the books, and tells you of each payment by webhook, email and text. This is all of it, on a local chain. Nothing here is real, and nothing is kept."
    >
      <div className={`grid ${styles.controls}`}>
        <div className="stack">
          <RolesCard />
          <TipCard />
          <ClockCard />
          <InvoiceCard />
        </div>
        <Inbox />
      </div>
    </Page>
  );
}
