import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { refresh } from "../../api/queries.ts";
import { config } from "../../app/config.ts";
import { Card } from "../../ui/card.tsx";
import { Loaded, Notice } from "../../ui/states.tsx";
import { CallButton } from "../../wallet/call-button.tsx";
import type { Argument } from "../../wallet/call.ts";
import { readContract } from "../../wallet/contract.ts";
import { WalletError, type WalletFailure } from "../../wallet/error.ts";
import { earningsQuery, inToken } from "./earned.ts";

interface Holding {
  amount: bigint;
  /** What this build of the contract takes, for `get_held` and `withdraw_held` alike. */
  args: Argument[];
}

/**
 * What the contract holds for a wallet that could not receive its shares. The books know that
 * something was held; only the contract knows whether it has been withdrawn.
 */
export function HeldShares({ wallet }: { wallet: string }) {
  const { data } = useQuery(earningsQuery);
  if (!data) return null;
  return [{ ...data, token: config.tokenId ?? "" }, ...data.otherTokens]
    .filter(({ heldRaw }) => heldRaw !== "0")
    .map(({ token }) => <HeldShare key={token} wallet={wallet} token={token} />);
}

function HeldShare({ wallet, token }: { wallet: string; token: string }) {
  const [wasWithdrawn, setWithdrawn] = useState(false);
  const query = useQuery({
    queryKey: ["books", "held", token],
    async queryFn() {
      const holding = await readHolding(wallet, token);
      const isAsked = holding.amount > 0n && token === config.tokenId;
      return { ...holding, needsTrustline: isAsked && !(await hasTrustline(wallet)) };
    },
  });
  return (
    <Loaded query={query} requests={2}>
      {({ amount, args, needsTrustline }) => {
        if (amount === 0n) {
          return wasWithdrawn && <Notice tone="good">What was held is now in your wallet.</Notice>;
        }
        const sum = inToken(amount, token);
        return (
          <Card
            title={`${sum} is held for you`}
            lead={
              needsTrustline
                ? "Your wallet cannot receive USDC yet, so the contract is holding your share of tips. Add the USDC trustline, which lets it receive them, and then withdraw."
                : "Your wallet could not receive your share of some tips, so the contract is holding it until you withdraw."
            }
          >
            <div className="row">
              {needsTrustline ? (
                <CallButton
                  key="trustline"
                  id={`trustline.${wallet}`}
                  variant="primary"
                  call={() => ({ trustline: true, as: wallet })}
                  onDone={() => refresh("books")}
                >
                  Add the USDC trustline
                </CallButton>
              ) : (
                <CallButton
                  key="withdraw"
                  id={`withdraw.${wallet}.${token}`}
                  variant="primary"
                  call={() => ({ method: "withdraw_held", args: () => args, as: wallet })}
                  onDone={() => {
                    setWithdrawn(true);
                    return refresh("books");
                  }}
                >
                  Withdraw {sum}
                </CallButton>
              )}
            </div>
          </Card>
        );
      }}
    </Loaded>
  );
}

/** Contracts before version 12 take no token, and hold only their own. */
async function readHolding(wallet: string, token: string): Promise<Holding> {
  async function ask(...addresses: string[]): Promise<Holding> {
    const args = addresses.map((address) => ({ address }));
    return { amount: (await readContract({ method: "get_held", args })) as bigint, args };
  }
  return ask(wallet, token).catch((error: unknown) => {
    if (!isFailure(error, "contract")) throw error;
    return token === config.tokenId ? ask(wallet) : { amount: 0n, args: [] };
  });
}

async function hasTrustline(address: string): Promise<boolean> {
  try {
    await readContract({ contract: "token", method: "balance", args: [{ address }] });
    return true;
  } catch (error) {
    if (isFailure(error, "no-trustline")) return false;
    throw error;
  }
}

function isFailure(error: unknown, reason: WalletFailure): boolean {
  return error instanceof WalletError && error.reason === reason;
}
