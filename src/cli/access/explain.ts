import type { InputOf } from "../../control/operations/list.ts";
import { Fault } from "../../core/fault.ts";
import { describeRun } from "../../core/policy/describe.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { alignColumns, shortRevision } from "../../core/text/format.ts";
import type { Cli } from "../context.ts";
import { parseToolArguments } from "../flag-values.ts";
import { section } from "../views.ts";

/** A tool can have thousands of Grants, so only this many are shown of those that are for other callers. */
const MAX_GRANTS_FOR_OTHERS = 10;

export async function explainCommand(
  cli: Cli,
  connector: string,
  tool: string,
  positionalArgs: string | undefined,
  {
    args = positionalArgs,
    ...callerFlags
  }: Omit<InputOf<"explain">, "connector" | "tool" | "arguments"> & { args?: string },
): Promise<void> {
  if ((callerFlags.subject ?? callerFlags.groups ?? callerFlags.project ?? callerFlags.role) === undefined) {
    throw new Fault(
      "invalid_input",
      "The answer depends on who calls.",
      "Pass --subject, --groups or both; for a run, --project and --role.",
    );
  }
  const question = {
    connector,
    tool,
    ...callerFlags,
    arguments: args === undefined ? undefined : parseToolArguments(args),
  };
  cli.print(
    await (await cli.client()).call("explain", question),
    ({ allowed, code, message, caller, commit, grants }) => {
      const others = grants.filter(({ verdict }) => verdict === "other_audience");
      const shown = [
        ...grants.filter(({ verdict }) => verdict !== "other_audience"),
        ...others.slice(0, MAX_GRANTS_FOR_OTHERS),
      ];
      const lines = alignColumns(
        shown.map(({ name, file, line, reason }) => [name, `${file}:${line}`, reason]),
      );
      if (shown.length < grants.length)
        lines.push(`and ${grants.length - shown.length} more for other callers`);
      return [
        `${allowed ? cli.colors.green("Allowed") : cli.colors.red(`Refused (${code})`)}: ${escapeLine(message)}`,
        "",
        ...alignColumns([
          ["Subject", caller.subject || "-"],
          ["Groups", caller.groups.join(", ") || "-"],
          ...(caller.run ? [["Run", describeRun(caller.run)]] : []),
          ["Commit", shortRevision(commit ?? "-")],
        ]),
        ...section("Grants of this tool", lines),
      ].join("\n");
    },
  );
}
