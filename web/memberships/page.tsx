import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { useOwnAddress, useSession } from "../api/session.ts";
import { Page } from "../app/page.tsx";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Empty, ErrorNotice, Loaded, Notice } from "../ui/states.tsx";
import { connectWallet } from "../wallet/connection.ts";
import { SignInButton } from "../wallet/sign-in-button.tsx";
import { AllowanceCard, fallsShort } from "./allowance.tsx";
import { MembershipCard, payeeOf } from "./membership.tsx";
import { type Membership, membershipsQuery } from "./query.ts";

export default function MembershipsPage() {
  const session = useSession();
  const address = useOwnAddress();
  const connecting = useMutation({ mutationFn: () => connectWallet() });
  return (
    <Page
      title="Memberships"
      lead="What your wallet pays on a schedule."
      width="narrow"
      actions={address && !session && <SignInButton>Sign in for details</SignInButton>}
    >
      <ErrorNotice error={connecting.error} />
      {address ? (
        <Memberships key={session?.token ?? address} address={address} />
      ) : (
        <Card>
          <Empty
            title="Connect the wallet that pays"
            action={
              <Button variant="primary" onClick={() => connecting.mutate()}>
                Connect
              </Button>
            }
          >
            You can then see, renew and cancel its memberships.
          </Empty>
        </Card>
      )}
    </Page>
  );
}

function Memberships({ address }: { address: string }) {
  // The server lists a schedule until it has read of the cancellation.
  const [cancelled, setCancelled] = useState<Membership[]>([]);
  const latest = cancelled.at(-1);
  return (
    <Loaded query={useQuery(membershipsQuery(address))}>
      {({ memberships, allowance }) => {
        const live = memberships.filter(
          ({ scheduleId }) => !cancelled.some((gone) => gone.scheduleId === scheduleId),
        );
        return (
          <>
            {latest && <Cancelled key={latest.scheduleId} membership={latest} />}
            {allowance && fallsShort(allowance, live) && (
              <Notice tone="warning">
                Your allowance does not cover your next charges. <a href="#allowance">Renew it</a>,
                or those memberships will end.
              </Notice>
            )}
            {live.length === 0 && (
              <Card>
                <Empty title="No memberships">
                  Choose Monthly on a creator’s page, or subscribe at a checkout, and it appears
                  here.
                </Empty>
              </Card>
            )}
            {live.map((membership) => (
              <MembershipCard
                key={membership.scheduleId}
                {...{ membership, address }}
                onCancelled={() => setCancelled((before) => [...before, membership])}
              />
            ))}
            <AllowanceCard memberships={live} {...{ allowance, address }} />
          </>
        );
      }}
    </Loaded>
  );
}

/** It takes the focus from the card that has gone. */
function Cancelled({ membership }: { membership: Membership }) {
  const notice = useRef<HTMLDivElement>(null);
  useEffect(() => notice.current?.focus(), []);
  return (
    <div ref={notice} tabIndex={-1}>
      <Notice tone="good">Your schedule for {payeeOf(membership)} is cancelled.</Notice>
    </div>
  );
}
