import type { ReactNode } from "react";
import { config } from "../app/config.ts";
import { Button } from "../ui/button.tsx";
import { Outcome } from "../ui/outcome.tsx";

const EXPLORER_NETWORKS: Record<string, string> = { mainnet: "public", testnet: "testnet" };

export function Thanks(props: { hash: string; onAgain: () => void; children: ReactNode }) {
  const network = EXPLORER_NETWORKS[config.network.name];
  return (
    <Outcome title="Thank you!" isGood>
      <p className="muted">{props.children}</p>
      {network && (
        <a
          href={`https://stellar.expert/explorer/${network}/tx/${props.hash}`}
          target="_blank"
          rel="noreferrer"
        >
          See the transaction
        </a>
      )}
      <Button onClick={props.onAgain}>Send another</Button>
    </Outcome>
  );
}
