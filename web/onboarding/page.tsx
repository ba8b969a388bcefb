import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Me, meQuery } from "../api/me.ts";
import { useSession } from "../api/session.ts";
import { Page } from "../app/page.tsx";
import { SignedIn } from "../app/signed-in.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { Claim } from "./claim.tsx";
import styles from "./onboarding.module.css";
import { Register } from "./register.tsx";
import { Share } from "./share.tsx";

const STEPS = ["Sign in", "Name", "Tip jar", "Share"] as const;

export default function OnboardingPage() {
  const session = useSession();
  return (
    <Page title="Create your page" lead="It takes about two minutes." width="narrow">
      {!session && <Step name="Sign in" />}
      <SignedIn>{() => <Setup />}</SignedIn>
    </Page>
  );
}

function Setup() {
  return <Loaded query={useQuery(meQuery)}>{(me) => <NextStep me={me} />}</Loaded>;
}

/** The step follows from the profile, so that someone who leaves comes back to the same one. */
function NextStep({ me }: { me: Me }) {
  if (me.claimedAt === null)
    return (
      <Step name="Name">
        <Claim />
      </Step>
    );
  switch (me.jar.status) {
    case "unregistered":
      return (
        <Step name="Tip jar">
          <Register me={me} />
        </Step>
      );
    case "owned_by_another":
      return (
        <Step name="Tip jar">
          <Notice tone="warning">
            Another wallet owns the jar {me.jarId}, so your page takes no tips. Its owner can
            transfer it to you. Otherwise, delete this account and claim another name.
          </Notice>
        </Step>
      );
    case "verified":
      return (
        <Step name="Share">
          <Share slug={me.slug} />
        </Step>
      );
  }
}

function Step({ name, children }: { name: (typeof STEPS)[number]; children?: ReactNode }) {
  return (
    <>
      <ol className={styles.steps} aria-label="Steps">
        {STEPS.map((step) => (
          <li key={step} aria-current={step === name ? "step" : undefined}>
            {step}
          </li>
        ))}
      </ol>
      {children}
    </>
  );
}
