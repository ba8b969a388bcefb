import { Avatar } from "../ui/avatar.tsx";
import { shortAddress } from "../ui/format.ts";
import styles from "./dashboard.module.css";

export function WalletAvatar({ address, size }: { address: string; size?: number }) {
  return <Avatar name={address.slice(-1)} seed={address} size={size} />;
}

export function Wallet({ address }: { address: string }) {
  return (
    <span className={styles.wallet} title={address}>
      <WalletAvatar address={address} size={24} />
      {shortAddress(address)}
    </span>
  );
}
