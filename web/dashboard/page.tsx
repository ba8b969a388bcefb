import { useQuery } from "@tanstack/react-query";
import { Link, Redirect, Route, Switch } from "wouter";
import { type Me, meQuery } from "../api/me.ts";
import { useSession } from "../api/session.ts";
import { Heading } from "../app/heading.tsx";
import { Frame } from "../app/page.tsx";
import { SignedIn } from "../app/signed-in.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { WebhooksScreen } from "../webhooks/screen.tsx";
import { ApiKeys } from "./billing/api-keys.tsx";
import { Members } from "./billing/members.tsx";
import { Earnings } from "./books/earnings.tsx";
import { History } from "./books/history.tsx";
import { Overview } from "./books/overview.tsx";
import styles from "./dashboard.module.css";
import { useLiveRefresh } from "./live-refresh.ts";
import { Menu } from "./menu.tsx";
import { Feed } from "./notifications/feed.tsx";
import { OverlayBuilder } from "./overlay-builder.tsx";
import { Settings } from "./settings/settings.tsx";

export default function DashboardPage() {
  const session = useSession();
  return (
    <Frame>
      {!session && <Heading title="Dashboard" />}
      <SignedIn>{() => <Account />}</SignedIn>
    </Frame>
  );
}

function Account() {
  return <Loaded query={useQuery(meQuery)}>{(me) => <Dashboard me={me} />}</Loaded>;
}

function Dashboard({ me }: { me: Me }) {
  const isLive = useLiveRefresh(me.walletAddress);
  return (
    <div className={styles.layout}>
      <Menu />
      <div className="stack">
        <JarNotice me={me} />
        <Switch>
          <Route path="/dashboard">
            {me.claimedAt ? <Overview me={me} isLive={isLive} /> : <Earnings me={me} />}
          </Route>
          <Route path="/dashboard/tips">
            <History isLive={isLive} slug={me.slug} />
          </Route>
          <Route path="/dashboard/earnings">
            <Earnings me={me} />
          </Route>
          <Route path="/dashboard/members">
            <Members own={me.walletAddress} />
          </Route>
          <Route path="/dashboard/notifications" component={Feed} />
          <Route path="/dashboard/overlay">
            <OverlayBuilder slug={me.slug} />
          </Route>
          <Route path="/dashboard/webhooks" nest>
            <WebhooksScreen product="tips" />
          </Route>
          <Route path="/dashboard/keys" component={ApiKeys} />
          <Route path="/dashboard/settings/*?">
            <Settings me={me} />
          </Route>
          <Redirect to="/dashboard" replace />
        </Switch>
      </div>
    </div>
  );
}

/** An account with no page still has a dashboard: a collaborator's earnings need no claim. */
function JarNotice({ me }: { me: Me }) {
  if (me.claimedAt === null) {
    return (
      <Notice>
        You have no tip page yet. <Link href="/onboarding">Create your page</Link>
      </Notice>
    );
  }
  if (me.jar.status === "verified") return null;
  const cause = me.jar.status === "unregistered" ? "is not registered" : "is another wallet’s";
  return (
    <Notice tone="warning">
      Your page takes no tips, because the jar {me.jarId} {cause}.{" "}
      <Link href="/onboarding">Put this right</Link>
    </Notice>
  );
}
