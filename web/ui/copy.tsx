import { useEffect, useState } from "react";
import { Button } from "./button.tsx";

const NOTICE_MS = 2000;

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const [outcome, setOutcome] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setOutcome(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [outcome]);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      setOutcome("Cannot copy here");
    }
  }
  return (
    <Button size="small" aria-live="polite" onClick={() => void copy()}>
      {outcome ?? label}
    </Button>
  );
}

/** A link, address or secret in full, with a button that copies it. */
export function CopyField({ label, text }: { label: string; text: string }) {
  return (
    <div className="field" role="group" aria-label={label}>
      <span className="label">{label}</span>
      <div className="copy-field">
        <code>{text}</code>
        <CopyButton text={text} />
      </div>
    </div>
  );
}
