import { useQuery } from "@tanstack/react-query";
import { answer, api } from "../../api/client.ts";
import { type Me, meQuery } from "../../api/me.ts";
import { splitsArgument, SplitsForm } from "../../money/splits-form.tsx";
import type { Split } from "../../money/splits.ts";
import { ButtonLink } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { Save } from "../../ui/save.tsx";
import { Empty } from "../../ui/states.tsx";
import { callContract } from "../../wallet/contract.ts";
import { useCall } from "../../wallet/use-call.ts";
import { showProfile } from "../change-profile.ts";

const POLL_INTERVAL_MS = 2000;

const spell = (splits: Split[] | null) => splits?.map(({ to, bps }) => `${to}:${bps}`).join();

export function Splits({ me }: { me: Me }) {
  // The chain goes first, so that a refusal in the wallet changes nothing.
  const saving = useCall(async (splits: Split[], onStep) => {
    await callContract({
      method: "update_splits",
      args: () => [{ string: me.jarId }, splitsArgument(splits)],
      as: me.walletAddress,
      onStep,
    });
    showProfile(await answer(api.PATCH("/api/v1/creators/me/splits", { body: { splits } })));
  });
  const isUnseen = saving.isSuccess && spell(saving.variables) !== spell(me.jar.splits);
  useQuery({ ...meQuery, refetchInterval: isUnseen && POLL_INTERVAL_MS });

  if (me.jar.status !== "verified") {
    return (
      <Card>
        <Empty
          title="You have no jar to split yet"
          action={<ButtonLink href="/onboarding">Set up your jar</ButtonLink>}
        />
      </Card>
    );
  }
  return (
    <Card
      title="Who gets each tip?"
      lead="A change applies to later tips. Every wallet here needs a USDC trustline."
    >
      <SplitsForm
        initial={me.jar.splits ?? me.splits}
        own={me.walletAddress}
        onSubmit={saving.mutate}
      >
        <Save
          label={saving.stepLabel ?? "Save splits"}
          saving={saving}
          done="Saved on the network"
        />
        <p className="muted small">
          Your wallet signs one transaction, and pays the network a small fee in XLM.
        </p>
      </SplitsForm>
    </Card>
  );
}
