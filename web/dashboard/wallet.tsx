import { shortAddress } from "../../src/platform/words.ts";
import { WalletAvatar } from "../ui/avatar.tsx";
import styles from "./dashboard.module.css";

export function Wallet({ address }: { address: string }) {
  return (
    <span className={styles.wallet} title={address}>
      <WalletAvatar address={address} size={24} />
      {shortAddress(address)}
    </span>
  );
}
