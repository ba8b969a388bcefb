import { Redirect, Route, Switch } from "wouter";
import type { Me } from "../../api/me.ts";
import { SignOutEverywhere } from "../../app/sign-out-everywhere.tsx";
import { NavLink, Tabs } from "../../ui/nav.tsx";
import styles from "../dashboard.module.css";
import { Contact } from "../notifications/contact.tsx";
import { Preferences } from "../notifications/preferences.tsx";
import { Section } from "../section.tsx";
import { Deletion } from "./deletion.tsx";
import { Profile } from "./profile.tsx";
import { Slug } from "./slug.tsx";
import { Splits } from "./splits.tsx";

export function Settings({ me }: { me: Me }) {
  return (
    <Section title="Settings">
      <Tabs label="Settings">
        <NavLink href="/dashboard/settings" exact>
          Profile
        </NavLink>
        <NavLink href="/dashboard/settings/splits">Splits</NavLink>
        <NavLink href="/dashboard/settings/notifications">Notifications</NavLink>
      </Tabs>
      <Switch>
        <Route path="/dashboard/settings">
          <Profile me={me} />
          {me.claimedAt && <Slug me={me} />}
          <SignOutEverywhere />
          <Deletion me={me} />
        </Route>
        <Route path="/dashboard/settings/splits">
          <Splits me={me} />
        </Route>
        <Route path="/dashboard/settings/notifications">
          <div className={`grid ${styles.pair}`}>
            <Contact me={me} kind="email" />
            <Contact me={me} kind="phone" />
          </div>
          <Preferences />
        </Route>
        <Redirect to="/dashboard/settings" replace />
      </Switch>
    </Section>
  );
}
