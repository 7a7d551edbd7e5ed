// Components for untrusted text. React already escapes markup. These also write out and highlight invisible
// characters, including those that would reorder a line, but not those that an emoji or a word is spelled with.

import type { ReactNode } from "react";
import { stringifyJson } from "../../core/json-text.ts";
import { escapeLine, splitAtHidden } from "../../core/text/escape.ts";
import { inConsoleTerms } from "./console-terms.ts";

/** After this many runs of invisible characters, the rest are still written out, but not highlighted. */
const MAX_HIGHLIGHTS = 500;

export function EscapedText({ children }: { children: ReactNode }): ReactNode {
  if (typeof children !== "string") return children;
  const pieces = splitAtHidden(children.replaceAll("\r\n", "\n"));
  if (pieces.length === 1) return pieces[0];
  return pieces.map((piece, index) => {
    if (index % 2 === 0) return piece;
    if (index > 2 * MAX_HIGHLIGHTS) return escapeLine(piece);
    return (
      <mark key={index} title="Invisible characters">
        {escapeLine(piece)}
      </mark>
    );
  });
}

export function Code({ children }: { children: string }): ReactNode {
  return (
    <code>
      <EscapedText>{children}</EscapedText>
    </code>
  );
}

/** A message from the toolgrant server, in which backticks mark code. */
export function ServerMessage({ children }: { children: string }): ReactNode {
  return inConsoleTerms(children)
    .split(/`([^`]+)`/)
    .map((piece, index) =>
      index % 2 === 1 ? <Code key={index}>{piece}</Code> : <EscapedText key={index}>{piece}</EscapedText>,
    );
}

/** A preformatted block. A string is shown as it is, and any other value as JSON. */
export function CodeBlock({ value }: { value: unknown }): ReactNode {
  return (
    <pre>
      <EscapedText>{typeof value === "string" ? value : stringifyJson(value, 2)}</EscapedText>
    </pre>
  );
}

/** An upstream's description, with its line breaks. */
export function Prose({ children }: { children: unknown }): ReactNode {
  if (typeof children !== "string" || children === "") return null;
  return (
    <p className="prose">
      <EscapedText>{children}</EscapedText>
    </p>
  );
}
