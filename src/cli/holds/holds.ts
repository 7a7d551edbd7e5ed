import { parseHoldTarget } from "../../core/policy/holds.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { formatCount } from "../../core/text/format.ts";
import type { Cli } from "../context.ts";
import { accessTable, holdLines, section } from "../views.ts";

export async function revokeCommand(cli: Cli, target: string, { reason }: { reason: string }): Promise<void> {
  const result = await (await cli.client()).call("revoke", { target, reason });
  const isGrantHold = parseHoldTarget(result.holds[0]?.target ?? "")?.kind === "grant";
  cli.print(result, ({ holds, remaining }) =>
    [
      "Held. Every call that starts from now on obeys it.",
      ...holdLines(holds).map((line) => `  ${line}`),
      ...(remaining.length > 0
        ? section("Access that remains through other Grants", accessTable(remaining).split("\n"))
        : isGrantHold
          ? ["", "No other Grant gives these tools to the same groups or subjects."]
          : []),
    ].join("\n"),
  );
  for (const warning of result.warnings) cli.note(`warning: ${warning}`);
}

export async function disableCommand(
  cli: Cli,
  nameOrTarget: string,
  options: { reason: string; clearSecret?: boolean },
): Promise<void> {
  // Also accept `connector/NAME`, which is how `restore` and `status` write it.
  const connector = nameOrTarget.replace(/^connector\//i, "");
  const result = await (await cli.client()).call("disable", { connector, ...options });
  cli.print(result, ({ holds, erasedRevisions }) =>
    [
      `Disabled ${connector}.${options.clearSecret ? ` Erased ${formatCount(erasedRevisions, "stored revision")}.` : ""}`,
      ...holdLines(holds).map((line) => `  ${line}`),
    ].join("\n"),
  );
  if (options.clearSecret)
    cli.note("Revoke the secret at its issuer, and replace it at its source before you restore.");
}

export async function restoreCommand(
  cli: Cli,
  target: string,
  { reason }: { reason: string },
): Promise<void> {
  cli.print(await (await cli.client()).call("restore", { target, reason }), ({ restored, holds }) =>
    [`Restored ${escapeLine(restored.target)}.`, ...section("Still held", holdLines(holds))].join("\n"),
  );
}
