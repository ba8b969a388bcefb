import { Button } from "../ui/button.tsx";
import { CopyField } from "../ui/copy.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/states.tsx";

export function Secret(props: { name: string; text: string; onClose: () => void }) {
  return (
    <Dialog title={`Your new ${props.name}`} onClose={props.onClose}>
      <Notice tone="warning">Copy it now and keep it safe. It is not shown again.</Notice>
      <CopyField label="Secret" text={props.text} />
      <Button variant="primary" onClick={props.onClose}>
        Done
      </Button>
    </Dialog>
  );
}
