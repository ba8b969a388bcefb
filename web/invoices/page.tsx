import { Redirect, Route, Switch } from "wouter";
import type { HeadingProps } from "../app/heading.tsx";
import { Page } from "../app/page.tsx";
import { SignedIn } from "../app/signed-in.tsx";
import { HAS_EMAIL_OR_SMS } from "../ui/channels.ts";
import { NavLink, Tabs } from "../ui/nav.tsx";
import { WebhooksScreen } from "../webhooks/screen.tsx";
import { OwnData } from "./data.tsx";
import { Digest } from "./digest.tsx";
import { Feed } from "./feed.tsx";
import styles from "./invoices.module.css";
import { PreferencesCard } from "./preferences.tsx";
import { Subscriptions } from "./subscriptions.tsx";

export default function InvoicesPage() {
  return (
    <Page
      title="Invoice alerts"
      width="medium"
      lead="News of each invoice that your wallet sends, owes or funds."
    >
      <SignedIn>
        {({ address }) => (
          <>
            <Tabs label="Invoice alerts">
              <NavLink href="/invoices" exact>
                Alerts
              </NavLink>
              {HAS_EMAIL_OR_SMS && <NavLink href="/invoices/subscriptions">Subscriptions</NavLink>}
              <NavLink href="/invoices/webhooks">Webhooks</NavLink>
              <NavLink href="/invoices/settings">Settings</NavLink>
            </Tabs>
            <Switch>
              <Route path="/invoices">
                <Feed address={address} />
              </Route>
              <Route path="/invoices/subscriptions">
                {HAS_EMAIL_OR_SMS ? (
                  <Subscriptions address={address} />
                ) : (
                  <Redirect to="/invoices/webhooks" replace />
                )}
              </Route>
              <Route path="/invoices/webhooks" nest>
                <WebhooksScreen product="invoices" Title={Subheading} />
              </Route>
              <Route path="/invoices/settings">
                <PreferencesCard address={address} />
                {HAS_EMAIL_OR_SMS && <Digest address={address} />}
                <OwnData address={address} />
              </Route>
              <Redirect to="/invoices" replace />
            </Switch>
          </>
        )}
      </SignedIn>
    </Page>
  );
}

function Subheading({ title, lead, actions }: HeadingProps) {
  return (
    <div className="row spread">
      <div className={`stack tight ${styles.destination}`}>
        <h2>{title}</h2>
        {lead && <p className="muted">{lead}</p>}
      </div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}
