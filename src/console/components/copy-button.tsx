import { type ReactNode, useState } from "react";

/**
 * Renders nothing unless the page is served over HTTPS or on loopback, since browsers deny it the clipboard
 * otherwise.
 */
export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }): ReactNode {
  const [feedback, setFeedback] = useState<string>();
  if (!isSecureContext) return null;
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(text).then(
      () => setFeedback("Copied"),
      () => setFeedback("Not copied"),
    );
  return (
    <button type="button" className="small" onClick={copy} onBlur={() => setFeedback(undefined)}>
      {feedback ?? label}
    </button>
  );
}
