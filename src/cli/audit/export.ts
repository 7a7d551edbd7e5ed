import { stringify } from "csv-stringify/sync";
import type { ExportedEvent } from "../../control/audit/export.ts";
import type { InputOf } from "../../control/operations/list.ts";
import { Fault } from "../../core/fault.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { Cli } from "../context.ts";
import { parseTimeFlag } from "../flag-values.ts";
import { escapeJson } from "../run-command.ts";
import { jsonLines, writeStdout } from "./output.ts";
import { exportRecords, followRecords } from "./records.ts";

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

type ExportOptions = Omit<InputOf<"audit_records">, "cursor"> & {
  format: "jsonl" | "csv" | "records";
  follow?: true;
};

export async function auditExportCommand(cli: Cli, options: ExportOptions): Promise<void> {
  const { format, after, include, follow } = options;
  const since = options.since === undefined ? undefined : parseTimeFlag("--since", options.since);
  const before = options.before === undefined ? undefined : parseTimeFlag("--before", options.before);
  if (format === "records")
    return (follow ? followRecords : exportRecords)(cli, { since, before, after, include });
  if (follow || include) {
    const flag = follow ? "--follow" : "--include";
    throw new Fault("invalid_input", `${flag} is only for records.`, "Add --format records.");
  }

  const render = format === "csv" && !cli.json ? csvRows : jsonLines;
  const client = await cli.client();
  let page = await client.call("audit_export", { since, before, after });
  if (render === csvRows) await writeStdout(cli, stringify([["seq", ...COLUMNS, "body", "hash"]]));
  while ((await writeStdout(cli, render(page.events))) && page.next !== null) {
    page = await client.call("audit_export", { before, cursor: page.next });
  }
}
