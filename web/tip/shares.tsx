import { money, percent, shortAddress } from "../../src/platform/words.ts";
import { divide, type Split } from "../money/splits.ts";
import { WalletAvatar } from "../ui/avatar.tsx";
import styles from "./tip.module.css";

export function Shares({ splits, amount }: { splits: Split[]; amount: bigint | undefined }) {
  if (splits.length === 0) return null;
  return (
    <div className="field">
      <span className="label">Who gets what</span>
      <ul className={styles.shares}>
        {divide(amount ?? 0n, splits).map(({ to, bps, share }) => (
          <li key={to}>
            <WalletAvatar address={to} size={22} />
            <span title={to}>{shortAddress(to)}</span>
            <span className="muted">{percent(bps)}</span>
            {amount !== undefined && <strong>{money(share)}</strong>}
          </li>
        ))}
      </ul>
      <span className="field-note">Paid directly, less any contract fee.</span>
    </div>
  );
}
