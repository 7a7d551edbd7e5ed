// Warns about a tool that is marked as `read` and may do more. The receipt of such a call keeps only the arguments that a
// rule checks, so a DELETE through it would leave no trace. This is for the reviewer who decides, and not for `validate`.
import { executableArguments } from "../../core/catalog/executable-arguments.ts";
import { groupedBy } from "../../core/collections.ts";
import type { CompiledConfig } from "../../core/compile/compile.ts";
import { objectOrEmpty } from "../../core/json.ts";
import type { ReviewedTool } from "../../core/manifest/manifest.ts";
import { escapeLine, quoted } from "../../core/text/escape.ts";
import { truncatedList } from "../../core/text/format.ts";

const MAX_NAMED = 10;

function doubtAbout(name: string, { definition }: ReviewedTool): string | undefined {
  const executable = executableArguments(name, definition);
  if (executable.length > 0) return `takes text to run in ${truncatedList(executable.map(quoted), 3)}`;
  const claimsReadOnly = objectOrEmpty(definition.annotations).readOnlyHint === true;
  return claimsReadOnly ? undefined : "does not claim to be read-only";
}

/** The Connector's `read` tools, unless its receipts keep all arguments. */
function unrecordedTools({ policy, profile }: CompiledConfig, name: string): Map<string, ReviewedTool> {
  const connector = policy.connectors.get(name);
  const isRecorded = [profile.record, connector?.manifest.spec.record].some((one) =>
    one?.includes("arguments"),
  );
  const tools = isRecorded ? [] : [...(connector?.tools.values() ?? [])];
  return new Map(
    tools.flatMap(({ name, reviewed }) => (reviewed.effect === "read" ? [[name, reviewed]] : [])),
  );
}

type Change = Record<"before" | "after", CompiledConfig>;

/** The doubts about one Connector's tools that the change brings, and those about the tools in `named`. */
function newDoubts(
  { before, after }: Change,
  connector: string,
  named: readonly string[],
): { name: string; doubt: string }[] {
  const earlier = unrecordedTools(before, connector);
  for (const name of named) earlier.delete(name);
  return [...unrecordedTools(after, connector)].flatMap(([name, tool]) => {
    const was = earlier.get(name);
    const doubt = was?.digest === tool.digest ? undefined : doubtAbout(name, tool);
    return doubt === undefined || (was && doubtAbout(name, was) === doubt) ? [] : { name, doubt };
  });
}

/** The strict profile allows no `write` tool, which leaves one remedy. */
function explain({ after }: Change, doubt: string, asWrite: string): string {
  const remedy = `${after.profile.strict ? "Give" : `${asWrite}, or give`} the Connector record: [arguments].`;
  return `${doubt}, and a read tool's arguments are not recorded. ${remedy}`;
}

/** For `toolgrant review`, which has just marked the tools in `named` as `read`. */
export function unrecordedReadWarnings(
  change: Change,
  connector: string,
  named: readonly string[],
): { name: string; message: string }[] {
  return newDoubts(change, connector, named).map(({ name, doubt }) => ({
    name,
    message: `It ${explain(change, doubt, "Use --write")}`,
  }));
}

/** For a proposal: one line for all the tools of a Connector that raise the same doubt. */
export function unrecordedReadLines(change: Change): string[] {
  return [...change.after.policy.connectors.keys()].flatMap((connector) =>
    [...groupedBy(newDoubts(change, connector, []), ({ doubt }) => doubt)].map(([doubt, tools]) => {
      const names = truncatedList(
        tools.map(({ name }) => `${connector}.${escapeLine(name)}`),
        MAX_NAMED,
      );
      return `${tools.length > 1 ? "Each of " : ""}${names} ${explain(change, doubt, "Mark it as write")}`;
    }),
  );
}
