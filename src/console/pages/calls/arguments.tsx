import type { ReactNode } from "react";
import { Code, CodeBlock, EscapedText } from "../../components/text.tsx";
import type { Receipt } from "./list.tsx";

/** What a receipt has of a call's arguments: those that it kept, how the large ones began, and the names of the rest. */
export function RecordedArguments({
  arguments: kept,
  argumentNames,
  truncated,
  excerpts = {},
}: Receipt): ReactNode {
  const notKept =
    argumentNames?.filter((name) => !Object.hasOwn(kept, name) && !Object.hasOwn(excerpts, name)) ?? [];
  return (
    <>
      {Object.keys(kept).length > 0 && <CodeBlock value={kept} />}
      {Object.entries(excerpts).map(([name, start]) => (
        <div key={name} className="stack tight">
          <p className="muted">
            <Code>{name}</Code> was too large to keep. It began:
          </p>
          <CodeBlock value={`${start}…`} />
        </div>
      ))}
      {notKept.length > 0 && (
        <p className="muted">
          Passed, and not kept: <EscapedText>{notKept.join(", ")}</EscapedText>.
        </p>
      )}
      {argumentNames?.length === 0 && <p className="muted">The call had no arguments.</p>}
      {argumentNames === null && (
        <p className="muted">
          {truncated
            ? "The arguments were too large to keep whole."
            : "There were too many arguments to list."}
        </p>
      )}
    </>
  );
}
