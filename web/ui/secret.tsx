import { Button } from "./button.tsx";
import { CopyField } from "./copy.tsx";
import { Dialog } from "./dialog.tsx";
import { Notice } from "./states.tsx";

/** It is shown once, so a stray Escape does not close it. */
export function Secret(props: { name: string; text: string; onClose: () => void }) {
  return (
    <Dialog title={`Your new ${props.name}`}>
      <Notice tone="warning">Copy it now and keep it safe. It is not shown again.</Notice>
      <CopyField label="Secret" text={props.text} />
      <Button variant="primary" onClick={props.onClose}>
        Done
      </Button>
    </Dialog>
  );
}
