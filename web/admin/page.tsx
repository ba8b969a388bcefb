import { Redirect, Route, Switch } from "wouter";
import { Page } from "../app/page.tsx";
import { useStore } from "../app/store.ts";
import { Button } from "../ui/button.tsx";
import { NavLink, Tabs } from "../ui/nav.tsx";
import { Channels } from "./channels.tsx";
import { Checks } from "./checks.tsx";
import { Failures, Waiting } from "./deliveries.tsx";
import { adminToken } from "./operator.ts";
import { Progress } from "./progress.tsx";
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
        <NavLink href="/admin/waiting">Waiting</NavLink>
        <NavLink href="/admin/failed">Failed</NavLink>
      </Tabs>
      <Switch>
        <Route path="/admin">
          <Checks />
          <Totals />
          <Progress />
          <Timeline />
          <Channels />
        </Route>
        <Route path="/admin/waiting">
          <Waiting />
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
