import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { Button } from "./button.tsx";

interface DialogProps {
  title: string;
  /** Without it, only a button among the children leads out. */
  onClose?: () => void;
  wide?: boolean;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, onClose, wide, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // By default the focus goes to the Close button, which comes first.
    dialog?.querySelector<HTMLElement>(".control > input")?.focus();
    // Closing, unlike removal, gives the focus back to what opened it.
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className="dialog"
      data-wide={wide}
      aria-labelledby={id}
      // React passes an inner dialog's Escape on to the dialogs around it.
      onCancel={(event) => {
        if (event.target !== ref.current) return;
        if (onClose) onClose();
        else event.preventDefault();
      }}
      // A page cannot refuse Escape twice in a row, so the dialog opens again instead.
      onClose={({ target }) => target === ref.current && !onClose && ref.current.showModal()}
    >
      <div className="stack">
        <div className="row spread">
          <h2 id={id}>{title}</h2>
          {onClose && (
            <Button variant="quiet" size="small" aria-label="Close" onClick={onClose}>
              ✕
            </Button>
          )}
        </div>
        {children}
      </div>
    </dialog>
  );
}
