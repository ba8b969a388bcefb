import { money } from "../../src/platform/words.ts";
import { queries } from "../api/queries.ts";
import { aboutDay } from "../money/period.ts";
import { Card } from "../ui/card.tsx";
import { allowanceOf, approval } from "../wallet/allowance.ts";
import { CallButton } from "../wallet/call-button.tsx";
import { type Allowance, type Membership, membershipsQuery } from "./query.ts";

interface AllowanceProps {
  allowance: Allowance;
  memberships: Membership[];
  address: string;
}

const total = (amounts: { amountRaw: string }[]) =>
  amounts.reduce((sum, { amountRaw }) => sum + BigInt(amountRaw), 0n);

const larger = (a: bigint, b: bigint) => (a > b ? a : b);

export function AllowanceCard({ allowance, memberships, address }: AllowanceProps) {
  const collected = memberships.filter(({ collecting }) => collecting);
  const needs = collected.flatMap(({ allowanceNeed }) => allowanceNeed ?? []);
  const remaining = BigInt(allowance?.amountRaw ?? 0);
  const [need] = needs;
  if (!need && remaining === 0n) return null;

  // A renewal never lowers it: the wallet may have schedules that this server does not know.
  const renewal = async (ledgers: number) =>
    approval(larger(await allowanceOf(address), total(needs)), ledgers);
  return (
    <div id="allowance">
      <Card title="Allowance" lead={describe(allowance)}>
        <p className="muted small">
          {need
            ? `All of your schedules draw on it, only as they fall due. Renewing sets it to ${money(larger(remaining, total(needs)))} for about six months.`
            : "Nothing that we collect needs it. Removing it stops every schedule of this wallet from being paid."}
        </p>
        <CallButton
          id={`allowance ${address}`}
          variant={need ? "primary" : "secondary"}
          call={async () => ({
            ...(await (need ? renewal(need.ledgers) : approval(0n, 0))),
            as: address,
          })}
          onDone={() => queries.invalidateQueries(membershipsQuery(address))}
          done={need && "Your allowance is renewed."}
        >
          {need ? "Renew the allowance" : "Remove the allowance"}
        </CallButton>
      </Card>
    </div>
  );
}

function describe(allowance: Allowance): string {
  if (!allowance) return "The network cannot be asked about your allowance right now.";
  const { amountRaw, expiresAt } = allowance;
  if (amountRaw === "0") return "Your allowance is used up, or has expired.";
  const until = expiresAt ? `, until ${aboutDay(expiresAt)}` : "";
  return `The payment contract may still take up to ${money(amountRaw)}${until}.`;
}

export function fallsShort(allowance: NonNullable<Allowance>, memberships: Membership[]): boolean {
  const collected = memberships.filter(({ collecting }) => collecting);
  const { amountRaw, expiresAt } = allowance;
  const isTooLate = ({ nextChargeAt }: Membership) =>
    expiresAt !== null && nextChargeAt !== null && nextChargeAt > expiresAt;
  return BigInt(amountRaw) < total(collected) || collected.some(isTooLate);
}
