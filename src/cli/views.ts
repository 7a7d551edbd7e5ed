// Text formatting that the commands of several folders share.

import type { AccessEntry } from "../control/access/format.ts";
import { stringifyJson } from "../core/json-text.ts";
import { describeAudience } from "../core/policy/describe.ts";
import type { Hold } from "../core/policy/format.ts";
import { escapeLine } from "../core/text/escape.ts";
import { alignColumns } from "../core/text/format.ts";
import type { Cli } from "./context.ts";

/** An ISO time without its fraction of a second. */
export function shortTime(time: string): string {
  return time.replace(/\.\d+Z$/, "Z");
}

export function table(header: string[], rows: string[][]): string {
  return alignColumns([header, ...rows]).join("\n");
}

/** A heading and its indented lines, or nothing if there are none. */
export function section(heading: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ["", heading, ...lines.map((line) => `  ${line}`)];
}

/** Indented, aligned lines of names and values. Names with an empty value are left out. */
export function factLines(facts: Record<string, string | null>): string[] {
  return alignColumns(
    Object.entries(facts).flatMap(([name, value]) => (value ? [[`  ${name}`, value]] : [])),
  );
}

/** A row for each field that has a value. */
export function fieldRows(fields: object): string[][] {
  return Object.entries(fields)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => [name, typeof value === "string" ? value : stringifyJson(value)]);
}

/** A table, with each row's remarks indented under it. */
export function tableWithRemarks(header: string[], rows: string[][], remarks: string[][]): string[] {
  return alignColumns([header, ...rows]).flatMap((line, index) => [
    line,
    ...(remarks[index - 1] ?? []).map((remark) => `  ${escapeLine(remark)}`),
  ]);
}

export function noteNextPage(cli: Cli, next: string | null, what: string): void {
  if (next !== null && !cli.json) cli.note(`There are older ${what}: add --cursor ${next}`);
}

const HOLD_END_TEXT = {
  restore: "restored",
  "valid-commit": "the next valid commit",
  applied: "its proposal is applied",
};

export function holdLines(holds: Hold[]): string[] {
  return alignColumns(
    holds.map(({ id, target, by, at, until, reason }) => [
      target,
      `by ${by} at ${shortTime(at)}, until ${HOLD_END_TEXT[until]}`,
      // The id is needed only to tell the holds on one target apart.
      id && holds.some((other) => other.target === target && other.id !== id)
        ? `${reason} (hold ${id})`
        : reason,
    ]),
  );
}

export function accessTable(rows: AccessEntry[]): string {
  const [first] = rows;
  return table(
    [
      ...(first?.subject ? ["SUBJECT", "LAST USED", "AS"] : ["WHO"]),
      ...["TOOL", "EFFECT", "GRANT"],
      ...(first?.since ? ["SINCE", "UNTIL"] : []),
      "CONDITIONS",
    ],
    rows.map(
      ({
        who,
        connector,
        tool,
        effect,
        grant,
        rules,
        expires,
        inactive,
        since,
        until,
        subject,
        lastUsedAt,
      }) => [
        ...(subject ? [subject, lastUsedAt ? shortTime(lastUsedAt) : "-"] : []),
        describeAudience(who),
        `${connector}.${tool}`,
        effect,
        inactive ? `${grant} (${inactive})` : grant,
        ...(since && until ? [shortTime(since), shortTime(until)] : []),
        [...rules, ...(expires ? [`until ${expires}`] : [])].join("; "),
      ],
    ),
  );
}
