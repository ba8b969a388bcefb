import { useState } from "react";
import { Link } from "wouter";
import { money } from "../../src/platform/words.ts";
import { aboutDay, every } from "../money/period.ts";
import { Avatar } from "../ui/avatar.tsx";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { nameOf } from "../ui/name.ts";
import { Badge, type Tone } from "../ui/states.tsx";
import { CallButton } from "../wallet/call-button.tsx";
import { cancellation } from "../wallet/schedule.ts";
import styles from "./memberships.module.css";
import type { Membership } from "./query.ts";

interface MembershipProps {
  membership: Membership;
  address: string;
  onCancelled: () => void;
}

export function payeeOf({ merchant, jarId }: Membership): string {
  return merchant ? nameOf(merchant) : jarId;
}

export function MembershipCard({ membership, address, onCancelled }: MembershipProps) {
  const { merchant, mandate, scheduleId, collecting } = membership;
  const [isAsking, setAsking] = useState(false);
  const payee = payeeOf(membership);
  const terms = `${money(membership.amountRaw)} ${every(membership.periodSeconds)}`;
  const [tone, label, note] = standingOf(membership);
  return (
    <Card>
      <div className={styles.head}>
        <Avatar name={payee} url={merchant?.avatarUrl} size={44} />
        <div>
          <h2 dir="auto">{merchant ? <Link href={`/${merchant.slug}`}>{payee}</Link> : payee}</h2>
          <p>{terms}</p>
        </div>
        <Badge tone={tone}>{label}</Badge>
      </div>
      {mandate?.description && <p dir="auto">{mandate.description}</p>}
      <div className={styles.foot}>
        <p className="muted small">{note}</p>
        <Button size="small" variant="danger" onClick={() => setAsking(true)}>
          Cancel<span className="visually-hidden"> {`${terms} to ${payee}`}</span>
        </Button>
      </div>
      {isAsking && (
        <Dialog title="Cancel this schedule?" onClose={() => setAsking(false)}>
          <p>
            {collecting ? "You stop paying" : "Nobody can then collect"} {terms}{" "}
            {collecting ? "to" : "for"} {payee}. What you have paid is not refunded.
          </p>
          <CallButton
            id={`cancel ${scheduleId}`}
            variant="danger"
            call={async () => ({ ...(await cancellation(scheduleId)), as: address })}
            onDone={onCancelled}
          >
            Cancel the schedule
          </CallButton>
          <Button onClick={() => setAsking(false)}>Keep it</Button>
        </Dialog>
      )}
    </Card>
  );
}

function standingOf(membership: Membership): [Tone, label: string, note: string] {
  const { mandate, collecting, failures, nextChargeAt } = membership;
  if (!collecting) {
    const hasEnded = mandate !== null && mandate.status !== "active";
    return [
      "warning",
      hasEnded ? "Ended" : "Not collected",
      "We do not collect this, but anyone else can until you cancel its schedule.",
    ];
  }
  if (failures > 0) {
    return [
      "bad",
      "Past due",
      "The last charge failed. Add USDC to your wallet: it will be tried again.",
    ];
  }
  const when = nextChargeAt ? aboutDay(nextChargeAt) : "when it falls due";
  return ["good", "Active", `Next charge ${when}.`];
}
