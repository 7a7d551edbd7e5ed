// The call that `explain` is asked about: one that is described, or one from a receipt.
import { digestOf } from "../../../core/digest.ts";
import { Fault } from "../../../core/fault.ts";
import type { JsonObject } from "../../../core/json.ts";
import { type PartialArguments, partialArguments } from "../../../core/policy/partial-arguments.ts";
import type { Policy } from "../../../core/policy/snapshot.ts";
import { findTools, nameOfTool, splitToolName, type ToolName } from "../../../core/policy/tool-names.ts";
import { escapeLine, quoted } from "../../../core/text/escape.ts";
import { truncatedList } from "../../../core/text/format.ts";
import { didYouMean } from "../../../core/text/suggest.ts";
import type { Receipt } from "../../audit/receipt-format.ts";
import type { Caveat } from "../format.ts";

/** A call, as far as it is known. */
export interface ExplainedCall extends ToolName {
  arguments?: JsonObject | undefined;
  /** Set if only some arguments are known. `arguments` are then its values. */
  partial?: PartialArguments | undefined;
  /** Of all the arguments, which a receipt has even if it kept only some. */
  argumentDigest: string | null;
  /** Undefined if nobody knows whether the call comes with a source state. */
  hasSourceState?: boolean | undefined;
  caveats: Caveat[];
}

const NO_ARGUMENTS: Caveat = {
  about: "arguments",
  message:
    "No arguments were given, so the schema, the rules, an approval and a duplicate write were not checked.",
};

export function resolveTool(policy: Policy, { connector, tool }: Partial<ToolName>): ToolName {
  if (tool === undefined)
    throw new Fault("invalid_input", "No call is named.", "Give a tool, or the id of a receipt.");
  const found = findTools(policy, tool, connector).map(nameOfTool);
  const named = found[0] ?? (connector === undefined ? splitToolName(tool) : { connector, tool });
  if (named && found.length <= 1) return named;
  const names = (tools: ToolName[]): string[] =>
    tools.map(({ connector, tool }) => escapeLine(`${connector}.${tool}`));
  if (named)
    throw new Fault(
      "invalid_input",
      `${quoted(tool)} may mean ${truncatedList(names(found), 5)}.`,
      "Name one of them.",
    );
  const known = [...policy.byExposedName.values()].flatMap(({ name, exposedName }) => [name, exposedName]);
  throw new Fault(
    "not_found",
    `No reviewed tool is named ${quoted(tool)}.${didYouMean(tool, known)}`,
    "Check its name.",
  );
}

export function withArguments(name: ToolName, args: JsonObject | undefined): ExplainedCall {
  return {
    ...name,
    arguments: args,
    argumentDigest: args ? digestOf(args) : null,
    caveats: args ? [] : [NO_ARGUMENTS],
  };
}

/** `args` take the place of those that the receipt kept. */
export function recordedCall(policy: Policy, receipt: Receipt, args: JsonObject | undefined): ExplainedCall {
  const { arguments: kept, argumentNames, argumentDigest } = receipt;
  // A name that matched no tool then may be one that agents see now.
  const exposed = receipt.connector === null ? policy.byExposedName.get(receipt.tool) : undefined;
  const name = {
    connector: receipt.connector ?? exposed?.connector.name ?? "",
    tool: exposed?.name ?? receipt.tool,
  };
  const hasSourceState = receipt.sourceState !== null;
  const missing = argumentNames?.filter((one) => !Object.hasOwn(kept, one));
  if (args || missing?.length === 0) return { ...withArguments(name, args ?? kept), hasSourceState };
  const partial = partialArguments(kept, argumentNames ?? undefined);
  const which = missing ? escapeLine(truncatedList(missing, 10)) : "all the arguments";
  const message = `The receipt did not keep ${which}, so the schema and any rule on what is missing were not checked.`;
  return {
    ...name,
    arguments: partial.values,
    partial,
    argumentDigest,
    hasSourceState,
    caveats: [{ about: "arguments", message }],
  };
}
