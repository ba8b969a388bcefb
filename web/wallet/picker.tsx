import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useStore } from "../app/store.ts";
import { Avatar } from "../ui/avatar.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice, Loaded } from "../ui/states.tsx";
import { type Connection, pendingChoice } from "./connection.ts";
import { WalletError } from "./error.ts";
import type { WalletChoice } from "./modules.ts";

/** Opens when `connectWallet` finds no wallet connected. */
export function WalletPicker() {
  const choice = useStore(pendingChoice);
  if (!choice) return null;
  const giveUp = () => choice.reject(new WalletError("refused", "No wallet was connected."));
  return (
    <Dialog title="Connect a wallet" onClose={giveUp}>
      <Choices onChosen={choice.resolve} />
      <p className="muted small">
        New to Stellar?{" "}
        <a href="https://www.freighter.app" target="_blank" rel="noreferrer">
          Get the Freighter wallet
        </a>
        , then reload this page.
      </p>
    </Dialog>
  );
}

function Choices({ onChosen }: { onChosen: (connection: Connection) => void }) {
  const wallets = useQuery({
    queryKey: ["public", "wallets"],
    networkMode: "always",
    queryFn: async () => (await import("./modules.ts")).availableWallets(),
  });
  const [attempt, setAttempt] = useState<{ name: string; error?: Error }>();
  // Not a mutation, which would start after the press has ended and could open no window.
  function connect({ name, connect }: WalletChoice) {
    setAttempt({ name });
    connect().then(onChosen, (error: unknown) => setAttempt({ name, error: error as Error }));
  }
  return (
    <div className="stack tight">
      <Loaded query={wallets}>
        {(found) =>
          found.map((wallet) => (
            <Button
              key={wallet.name}
              size="large"
              className="choice"
              busy={attempt?.name === wallet.name && !attempt.error}
              onClick={() => connect(wallet)}
            >
              <Avatar name={wallet.name} size={28} />
              {wallet.name}
            </Button>
          ))
        }
      </Loaded>
      <ErrorNotice error={attempt?.error ?? null} />
    </div>
  );
}
