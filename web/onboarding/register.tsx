import { useQuery } from "@tanstack/react-query";
import { api } from "../api/client.ts";
import { type Me, meQuery } from "../api/me.ts";
import { splitsArgument, SplitsForm } from "../money/splits-form.tsx";
import { type Split, WHOLE_BPS } from "../money/splits.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { ErrorNotice, Loading } from "../ui/states.tsx";
import { callContract } from "../wallet/contract.ts";
import { useCall } from "../wallet/use-call.ts";

const POLL_INTERVAL_MS = 1500;

export function Register({ me }: { me: Me }) {
  const registering = useCall(async (splits: Split[], onStep) => {
    await api.PATCH("/api/v1/creators/me/splits", { body: { splits } });
    await callContract({
      method: "create_jar",
      args: (address) => [{ address }, { string: me.jarId }, splitsArgument(splits)],
      as: me.walletAddress,
      onStep,
    });
  });
  // The page moves on by itself once the server has seen the jar.
  useQuery({ ...meQuery, refetchInterval: registering.isSuccess && POLL_INTERVAL_MS });

  if (registering.isSuccess) {
    return (
      <Card>
        <Loading label="Your jar is registered. Opening your page…" />
      </Card>
    );
  }
  return (
    <Card
      title="Who gets each tip?"
      lead="Keep it all, or share it. Each tip is split as it is paid, so every wallet here needs a USDC trustline."
    >
      <SplitsForm
        initial={me.splits.length > 0 ? me.splits : [{ to: me.walletAddress, bps: WHOLE_BPS }]}
        own={me.walletAddress}
        onSubmit={registering.mutate}
      >
        <ErrorNotice error={registering.error} />
        <Button type="submit" variant="primary" size="large" busy={registering.isPending}>
          {registering.stepLabel ?? "Register my jar"}
        </Button>
        <p className="muted small">
          Your wallet signs one transaction, and pays the network a small fee in XLM.
        </p>
      </SplitsForm>
    </Card>
  );
}
