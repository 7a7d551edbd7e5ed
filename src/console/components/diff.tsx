// Shows a unified diff from core/manifest/diff.ts in two columns, with the changed words marked.
import { diffWordsWithSpace } from "diff";
import type { ReactNode } from "react";
import { EscapedText } from "./text.tsx";

type ChangedRow = { removed?: string | undefined; added?: string | undefined };
type DiffRow = { header: string } | { unchanged: string } | ChangedRow;

/** Parses a unified diff into rows, with each run of removed lines beside the lines that replace it. */
function parseRows(diff: string): DiffRow[] {
  const rows: DiffRow[] = [];
  let [removed, added]: [string[], string[]] = [[], []];
  function flush(): void {
    for (let index = 0; index < Math.max(removed.length, added.length); index++)
      rows.push({ removed: removed[index], added: added[index] });
    [removed, added] = [[], []];
  }
  for (const line of diff.replace(/\n$/, "").split("\n")) {
    if (line.startsWith("-")) removed.push(line.slice(1));
    else if (line.startsWith("+")) added.push(line.slice(1));
    else {
      flush();
      rows.push(
        line.startsWith("@@") ? { header: line.replace(/^@@[^@]*@@ ?/, "") } : { unchanged: line.slice(1) },
      );
    }
  }
  flush();
  return rows;
}

function ChangedCell({ row, side }: { row: ChangedRow; side: keyof ChangedRow }): ReactNode {
  const text = row[side];
  if (text === undefined) return <td className="filler" />;
  const words =
    row.removed && row.added ? diffWordsWithSpace(row.removed, row.added, { maxEditLength: 100 }) : undefined;
  const Mark = side === "removed" ? "del" : "ins";
  const marked = words?.map(({ value, added, removed }, index) => {
    if (side === "removed" ? added : removed) return null;
    const piece = <EscapedText key={index}>{value}</EscapedText>;
    return added || removed ? <Mark key={index}>{piece}</Mark> : piece;
  });
  return <td className={side}>{marked ?? <EscapedText>{text}</EscapedText>}</td>;
}

function cells(row: DiffRow): ReactNode {
  if ("header" in row) {
    return (
      <td colSpan={2} className="hunk-header">
        <EscapedText>{row.header}</EscapedText>
      </td>
    );
  }
  return (["removed", "added"] as const).map((side) =>
    "unchanged" in row ? (
      <td key={side}>
        <EscapedText>{row.unchanged}</EscapedText>
      </td>
    ) : (
      <ChangedCell key={side} row={row} side={side} />
    ),
  );
}

/** `sides` are the headings of the old column and the new one. */
export function Diff({ diff, sides }: { diff: string; sides: [string, string] }): ReactNode {
  const rows = parseRows(diff).filter((row, index) => index > 0 || !("header" in row) || row.header);
  return (
    <table className="diff" aria-label={`${sides[0]} beside ${sides[1]}`}>
      <thead>
        <tr>
          <th scope="col">{sides[0]}</th>
          <th scope="col">{sides[1]}</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>{cells(row)}</tr>
        ))}
      </tbody>
    </table>
  );
}
