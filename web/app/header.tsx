import { useState } from "react";
import { Link } from "wouter";
import { shortAddress } from "../../src/platform/words.ts";
import { signOut, useOwnAddress, useSession } from "../api/session.ts";
import { Button } from "../ui/button.tsx";
import { CopyField } from "../ui/copy.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { NavLink } from "../ui/nav.tsx";
import { config } from "./config.ts";
import styles from "./layout.module.css";
import logo from "./logo.svg";

export function Header() {
  const { tips, invoices } = config.products;
  const session = useSession();
  const address = useOwnAddress();
  return (
    <header className={styles.header}>
      <div className={styles.bar}>
        <Link href="/" className={styles.brand}>
          <img src={logo} alt="" width={28} height={28} />
          {config.name}
        </Link>
        {config.network.name === "testnet" && <span className="badge">Testnet</span>}
        <nav aria-label="Main" className={styles.links}>
          {tips && <NavLink href="/dashboard">Dashboard</NavLink>}
          {tips && <NavLink href="/memberships">Memberships</NavLink>}
          {invoices && <NavLink href="/invoices">Invoices</NavLink>}
          {config.sandbox && <NavLink href="/sandbox">Sandbox</NavLink>}
        </nav>
        {address && <Account address={address} isSignedIn={session !== undefined} />}
      </div>
    </header>
  );
}

function Account({ address, isSignedIn }: { address: string; isSignedIn: boolean }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button size="small" onClick={() => setOpen(true)}>
        <span className="visually-hidden">Your wallet, </span>
        {shortAddress(address)}
      </Button>
      {isOpen && (
        <Dialog title="Your wallet" onClose={() => setOpen(false)}>
          <CopyField label="Address" text={address} />
          <Button onClick={signOut}>{isSignedIn ? "Sign out" : "Disconnect"}</Button>
        </Dialog>
      )}
    </>
  );
}
