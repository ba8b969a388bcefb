import { useMutation, useQuery } from "@tanstack/react-query";
import { useStore } from "../app/store.ts";
import { Avatar } from "../ui/avatar.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice, Loaded } from "../ui/states.tsx";
import { type Connection, pendingChoice } from "./connection.ts";
import { WalletError } from "./error.ts";
import type { WalletModule } from "./wallet.ts";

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
    queryFn: async () => (await import("./modules.ts")).availableWallets(),
  });
  const connecting = useMutation({
    mutationFn: async (wallet: WalletModule) => (await import("./modules.ts")).connectTo(wallet),
    onSuccess: onChosen,
  });
  return (
    <div className="stack tight">
      <Loaded query={wallets}>
        {(found) =>
          found.map((wallet) => (
            <Button
              key={wallet.productId}
              size="large"
              className="choice"
              busy={connecting.isPending && connecting.variables === wallet}
              onClick={() => connecting.mutate(wallet)}
            >
              <Avatar name={wallet.productName} size={28} />
              {wallet.productName}
            </Button>
          ))
        }
      </Loaded>
      <ErrorNotice error={connecting.error} />
    </div>
  );
}
