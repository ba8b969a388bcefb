import { queryOptions, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "../../api/client.ts";
import type { Me } from "../../api/me.ts";
import { queries } from "../../api/queries.ts";
import { type Row, rowsOf, splitsArgument, SplitsForm } from "../../money/splits-form.tsx";
import type { Split } from "../../money/splits.ts";
import { ButtonLink } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { Empty, Loaded, Notice } from "../../ui/states.tsx";
import { readJar } from "../../wallet/contract.ts";
import { useTransaction } from "../../wallet/use-transaction.ts";
import { showProfile } from "../change-profile.ts";

const spell = (splits: Split[]) => splits.map(({ to, bps }) => `${to}:${bps}`).join();

/** From the chain and never from a cache: the server's copy is some seconds behind a change. */
function splitsQuery(jarId: string) {
  return queryOptions({
    queryKey: ["splits", jarId],
    queryFn: async () => (await readJar(jarId)).splits,
    networkMode: "always",
    staleTime: 0,
    gcTime: 0,
  });
}

export function Splits({ me }: { me: Me }) {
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
      <Editor me={me} />
    </Card>
  );
}

function Editor({ me: { jarId, walletAddress } }: { me: Me }) {
  const onChain = useQuery(splitsQuery(jarId));
  /** The rows as edited, and the splits that the editing began from. */
  const [draft, setDraft] = useState<{ rows: Row[]; base: Split[] }>();
  const [isUnchanged, setUnchanged] = useState(false);

  const saving = useTransaction<Split[]>(`splits ${jarId}`, async () => {
    setDraft(undefined);
    await queries.cancelQueries(splitsQuery(jarId));
    const splits = await queries.query(splitsQuery(jarId));
    showProfile(await answer(api.PATCH("/api/v1/creators/me/splits", { body: { splits } })));
  });

  // The contract takes only the whole list, which would undo a change that this form has not seen.
  function save(splits: Split[], base: Split[]) {
    if (spell(splits) === spell(base)) {
      setUnchanged(true);
      return;
    }
    async function verify() {
      if (spell(await queries.query(splitsQuery(jarId))) === spell(base)) return;
      setDraft(undefined);
      throw new Error(
        "The splits were changed elsewhere, so nothing was sent. These are the new ones: make your change again.",
      );
    }
    const args = () => [{ string: jarId }, splitsArgument(splits)];
    saving.start(() => ({ method: "update_splits", args, as: walletAddress, verify }), splits);
  }

  return (
    <Loaded query={onChain}>
      {(stored) => {
        const { rows, base } = draft ?? { rows: rowsOf(stored), base: stored };
        return (
          <>
            <SplitsForm
              rows={saving.note ? rowsOf(saving.note) : rows}
              own={walletAddress}
              transaction={saving}
              action="Save splits"
              onChange={(edited) => {
                setDraft({ rows: edited, base });
                setUnchanged(false);
              }}
              onSubmit={(splits) => save(splits, base)}
            />
            {isUnchanged ? (
              <Notice>Nothing has changed, so there is nothing to save.</Notice>
            ) : (
              saving.isDone && !draft && <Notice tone="good">Saved on the network</Notice>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
