// The whole console shares one dialog, so that it stays open even if the table row that opened it disappears.
import { createContext, type ReactNode, use, useEffect, useId, useRef, useState } from "react";
import { queryClient, useAction } from "../data/queries.ts";
import { type FormValues, handleSubmit } from "./fields.tsx";
import { ErrorBanner } from "./states.tsx";
import { EscapedText } from "./text.tsx";

interface DialogAction {
  title: string;
  /** The label of the submit button. */
  confirm: string;
  danger?: boolean;
  children?: ReactNode;
  /**
   * Performs the action. A string result closes the dialog and appears as a toast. Any other is shown in the
   * dialog.
   */
  run(values: FormValues): Promise<ReactNode>;
}

const OpenDialogContext = createContext<(action: DialogAction) => void>(() => {});

function Dialog({
  action,
  onClose,
}: {
  action: DialogAction;
  onClose: (message?: string) => void;
}): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const close = (): void => dialog.current?.close();
  const { mutate, data, error, isPending } = useAction({
    mutationFn: action.run,
    // Refetch after a failure too: an action that failed halfway may still have placed a hold.
    onSettled: () => void queryClient.invalidateQueries(),
  });
  const message = typeof data === "string" ? data : undefined;
  useEffect(() => dialog.current?.showModal(), []);
  useEffect(() => {
    if (message) dialog.current?.close();
    else if (data) dialog.current?.querySelector("h2")?.focus();
  }, [message, data]);
  const result = message ? undefined : data;

  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      className={result ? "wide" : undefined}
      // Closing it now would lose the outcome. `closedby` also holds against a second Escape, where it is supported.
      closedby={isPending ? "none" : undefined}
      onCancel={(event) => isPending && event.preventDefault()}
      onClose={() => onClose(message)}
    >
      <form className="stack" onSubmit={handleSubmit((values) => (data ? close() : mutate(values)))}>
        <h2 id={id} tabIndex={result ? -1 : undefined}>
          <EscapedText>{action.title}</EscapedText>
        </h2>
        {result || action.children}
        <ErrorBanner error={error} />
        <footer className="row end">
          {!result && (
            <button type="button" disabled={isPending} onClick={close}>
              Cancel
            </button>
          )}
          <button
            type="submit"
            className={action.danger && !result ? "danger solid" : "primary"}
            aria-busy={isPending}
          >
            {result ? "Done" : action.confirm}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

export function DialogProvider({ children }: { children: ReactNode }): ReactNode {
  const [action, setAction] = useState<DialogAction>();
  const [toast, setToast] = useState<{ text: string }>();
  function onClosed(text?: string): void {
    setAction(undefined);
    if (text) setToast({ text });
    // Move the focus to the page, because the button that opened the dialog is gone or is about to be.
    if (text || document.activeElement?.closest("main") === null) {
      document.querySelector("main")?.focus({ preventScroll: true });
    }
  }
  useEffect(() => {
    const timer = toast && setTimeout(() => setToast(undefined), 6_000);
    return () => clearTimeout(timer);
  }, [toast]);
  return (
    <OpenDialogContext value={setAction}>
      {children}
      {action && <Dialog action={action} onClose={onClosed} />}
      <div className="toast" role="status">
        <EscapedText>{toast?.text}</EscapedText>
      </div>
    </OpenDialogContext>
  );
}

/** A button that opens a dialog to confirm its action. Use `variant="small"` in a table row. */
export function ActionButton({
  label,
  variant,
  ...action
}: DialogAction & { label: string; variant?: "small" | "primary" }): ReactNode {
  const open = use(OpenDialogContext);
  return (
    <button
      type="button"
      className={[variant, action.danger && variant !== "primary" && "danger"].filter(Boolean).join(" ")}
      aria-haspopup="dialog"
      aria-description={action.title}
      onClick={() => open(action)}
    >
      {label}
    </button>
  );
}
