import { lazy, Suspense } from "react";
import { Route, Switch } from "wouter";
import TipPage from "../tip/page.tsx";
import { Loading } from "../ui/states.tsx";
import { config } from "./config.ts";
import { CrashBoundary } from "./crash-boundary.tsx";
import { NotFound } from "./not-found.tsx";

// The tip page is what most visitors come for, so it alone is in the first download.
const Home = lazy(() => import("../home/page.tsx"));
const Onboarding = lazy(() => import("../onboarding/page.tsx"));
const Dashboard = lazy(() => import("../dashboard/page.tsx"));
const Overlay = lazy(() => import("../overlay/page.tsx"));
const Checkout = lazy(() => import("../checkout/page.tsx"));
const Memberships = lazy(() => import("../memberships/page.tsx"));
const Invoices = lazy(() => import("../invoices/page.tsx"));
const Admin = lazy(() => import("../admin/page.tsx"));
const Sandbox = lazy(() => import("../sandbox/page.tsx"));

/** The server lists the same paths, in `src/web/pages.ts`. */
export function Routes() {
  const { tips, invoices } = config.products;
  return (
    <CrashBoundary>
      <Suspense fallback={<Loading />}>
        <Switch>
          <Route path="/" component={Home} />
          <Route path="/admin/*?" component={Admin} />
          {invoices && <Route path="/invoices/*?" component={Invoices} />}
          {config.sandbox && <Route path="/sandbox" component={Sandbox} />}
          {tips && (
            <>
              <Route path="/onboarding" component={Onboarding} />
              <Route path="/dashboard/*?" component={Dashboard} />
              <Route path="/overlay/:slug" component={Overlay} />
              <Route path="/checkout/:id" component={Checkout} />
              <Route path="/memberships" component={Memberships} />
              <Route path="/:slug" component={TipPage} />
            </>
          )}
          <Route component={NotFound} />
        </Switch>
      </Suspense>
    </CrashBoundary>
  );
}
