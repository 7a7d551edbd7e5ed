import { stringify } from "csv-stringify/sync";
import type { InputOf, OutputOf } from "../../control/operations/list.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { shortRevision } from "../../core/text/format.ts";
import type { Cli } from "../context.ts";
import { invalidFlag, parseTimeFlag } from "../flag-values.ts";
import { accessTable, shortTime, table } from "../views.ts";

function accessCsv(rows: OutputOf<"access">["access"], isPeriod: boolean): string {
  const columns = [
    "connector",
    "tool",
    "effect",
    "grant",
    "groups",
    "subjects",
    "everyone",
    "rules",
    "expires",
    "inactive",
    "project",
    "repository",
    "roles",
    "stages",
    ...(isPeriod ? ["since", "until"] : []),
  ];
  const records = rows.map(
    ({ connector, tool, effect, grant, who, rules, expires = "", inactive = "", since, until }) => {
      const audience = [
        who.groups?.join("; ") ?? "",
        who.subjects?.join("; ") ?? "",
        String(who.everyone === true),
      ];
      const run = [who.project, who.repository, who.roles?.join("; "), who.stages?.join("; ")].map(
        (one) => one ?? "",
      );
      const span = since && until ? [since, until] : [];
      return [
        connector,
        tool,
        effect,
        grant,
        ...audience,
        rules.join("; "),
        expires,
        inactive,
        ...run,
        ...span,
      ].map(escapeLine);
    },
  );
  return stringify([columns, ...records], { escape_formulas: true });
}

export async function accessCommand(
  cli: Cli,
  { format, ...query }: InputOf<"access"> & { format: "text" | "csv" },
): Promise<void> {
  const at = query.at === undefined ? undefined : parseTimeFlag("--at", query.at);
  if (at !== undefined && Date.parse(at) > Date.now() + 60_000) {
    throw invalidFlag("--at", query.at ?? "", "That is in the future; give a past time.");
  }
  const since = query.since && parseTimeFlag("--since", query.since);
  const until = query.until && parseTimeFlag("--until", query.until);
  const found = await (await cli.client()).call("access", { ...query, at, since, until });
  cli.print(found, ({ access: rows }) => {
    if (format === "csv") return accessCsv(rows, since !== undefined);
    return rows.length > 0 ? accessTable(rows) : "No access matches.";
  });
  if (found.generation === null) cli.note(`Nothing had been applied at ${shortTime(found.at)}.`);
  else if (since !== undefined) cli.note(`From ${shortTime(since)} until ${shortTime(found.at)}.`);
  else if (at !== undefined)
    cli.note(`At ${shortTime(at)}, revision ${shortRevision(found.commit ?? "unknown")}.`);
}

export async function unusedCommand(cli: Cli, options: { since: string }): Promise<void> {
  const found = await (await cli.client()).call("unused", { since: parseTimeFlag("--since", options.since) });
  cli.print(found, ({ since, unused: grants }) => {
    if (grants.length === 0) return `Every granted tool has been called since ${shortTime(since)}.`;
    return table(
      ["GRANT", "WHERE", "CHANGED", `NOT CALLED SINCE ${shortTime(since)}`],
      grants.map(({ grant, file, line, changedAt, connector, tools, whole }) => [
        grant,
        `${file}:${line}`,
        changedAt.slice(0, 10),
        `${whole ? "all: " : ""}${tools.map((tool) => `${connector}.${tool}`).join(", ")}`,
      ]),
    );
  });
}
