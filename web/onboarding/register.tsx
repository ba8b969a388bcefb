import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client.ts";
import { type Me, meQuery } from "../api/me.ts";
import { rowsOf, splitsArgument, SplitsForm } from "../money/splits-form.tsx";
import { type Split, WHOLE_BPS } from "../money/splits.ts";
import { Card } from "../ui/card.tsx";
import { Loading } from "../ui/states.tsx";
import { useTransaction } from "../wallet/use-transaction.ts";

const POLL_INTERVAL_MS = 1500;

export function Register({ me }: { me: Me }) {
  const { jarId, walletAddress } = me;
  const [rows, setRows] = useState(
    rowsOf(me.splits.length > 0 ? me.splits : [{ to: walletAddress, bps: WHOLE_BPS }]),
  );
  const registering = useTransaction<Split[]>(`register ${jarId}`, () => undefined);

  function register(splits: Split[]) {
    registering.start(async (address) => {
      await api.PATCH("/api/v1/creators/me/splits", { body: { splits } });
      const args = () => [{ address }, { string: jarId }, splitsArgument(splits)];
      return { method: "create_jar", args, as: walletAddress };
    }, splits);
  }
  // The page moves on by itself once the server has seen the jar.
  useQuery({ ...meQuery, refetchInterval: registering.isDone && POLL_INTERVAL_MS });

  if (registering.isDone) {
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
        rows={registering.note ? rowsOf(registering.note) : rows}
        own={walletAddress}
        transaction={registering}
        action="Register my jar"
        onChange={setRows}
        onSubmit={register}
      />
    </Card>
  );
}
