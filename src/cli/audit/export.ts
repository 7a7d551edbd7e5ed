import { stringify } from "csv-stringify/sync";
import type { ExportedEvent } from "../../control/audit/export.ts";
import type { InputOf } from "../../control/operations/list.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { Cli } from "../context.ts";
import { parseTimeFlag } from "../flag-values.ts";
import { escapeJson } from "../run-command.ts";

const COLUMNS = ["at", "kind", "invocation", "subject", "run", "connector", "tool", "grant_name", "outcome"];

function csvRows(events: ExportedEvent[]): string {
  const records = events.map(({ seq, event, hash }) => [
    seq,
    ...COLUMNS.map((column) => escapeLine(String(event[column] ?? ""))),
    escapeJson(String(event.body)),
    hash,
  ]);
  return stringify(records, { escape_formulas: true });
}

function jsonLines(events: ExportedEvent[]): string {
  return escapeJson(events.map((event) => `${JSON.stringify(event)}\n`).join(""));
}

/** Waits until stdout has taken the text. Resolves to false if the reader, such as `head`, has closed the pipe. */
function writeStdout(cli: Cli, text: string): Promise<boolean> {
  return new Promise((resolve) => cli.host.stdout.write(text, (error) => resolve(!error)));
}

export async function auditExportCommand(
  cli: Cli,
  { format, ...options }: InputOf<"audit_export"> & { format: "jsonl" | "csv" },
): Promise<void> {
  const since = options.since === undefined ? undefined : parseTimeFlag("--since", options.since);
  const before = options.before === undefined ? undefined : parseTimeFlag("--before", options.before);
  const render = format === "csv" && !cli.json ? csvRows : jsonLines;
  const client = await cli.client();
  let page = await client.call("audit_export", { since, before, after: options.after });
  if (render === csvRows) await writeStdout(cli, stringify([["seq", ...COLUMNS, "body", "hash"]]));
  while ((await writeStdout(cli, render(page.events))) && page.next !== null) {
    page = await client.call("audit_export", { before, cursor: page.next });
  }
}
