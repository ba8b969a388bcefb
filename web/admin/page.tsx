import { Redirect, Route, Switch } from "wouter";
import { Page } from "../app/page.tsx";
import { useStore } from "../app/store.ts";
import { Button } from "../ui/button.tsx";
import { NavLink, Tabs } from "../ui/nav.tsx";
import { Channels } from "./channels.tsx";
import { Failures } from "./failures.tsx";
import { Health } from "./health.tsx";
import { adminToken } from "./operator.ts";
import { Requeues } from "./requeues.tsx";
import { Timeline } from "./timeline.tsx";
import { TokenForm } from "./token-form.tsx";
import { Totals } from "./totals.tsx";

const TITLE = "Operator console";

export default function AdminPage() {
  if (useStore(adminToken) === undefined) {
    return (
      <Page title={TITLE} width="narrow">
        <TokenForm />
      </Page>
    );
  }
  return (
    <Page title={TITLE} actions={<Button onClick={() => adminToken.set(undefined)}>Lock</Button>}>
      <Tabs label="Console">
        <NavLink href="/admin" exact>
          Overview
        </NavLink>
        <NavLink href="/admin/failed">Failed deliveries</NavLink>
      </Tabs>
      <Switch>
        <Route path="/admin">
          <Totals />
          <Health />
          <Timeline />
          <Channels />
        </Route>
        <Route path="/admin/failed">
          <Failures />
          <Requeues />
        </Route>
        <Redirect to="/admin" replace />
      </Switch>
    </Page>
  );
}
