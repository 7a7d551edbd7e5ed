// What the operations that propose a change to a Connector, its Review or its Grants have in common.
import { isDeepStrictEqual } from "node:util";
import Type, { type Static } from "typebox";
import type { CompiledConfig } from "../../core/compile/compile.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { describeAudience } from "../../core/policy/describe.ts";
import { closedObject } from "../../core/typebox.ts";
import { findWrittenObject, writtenNames, writtenObjects } from "../authoring/objects.ts";
import { textLine } from "../operations/fields.ts";
import { assertSourceUnchanged } from "./connector-source.ts";
import { ProposalOptions, type ProposalRequest } from "./propose-change.ts";

export const ConnectorProposalOptions = closedObject({
  ...ProposalOptions.properties,
  sourceDigest: Type.Optional(
    textLine(100, "From connector_source. The proposal is refused if that has changed since."),
  ),
});
type Options = Static<typeof ConnectorProposalOptions>;

function changedFields(before: Connector, after: Connector): string[] {
  const fieldsOf = ({ metadata, spec }: Connector): Record<string, unknown> => ({ ...metadata, ...spec });
  const [old, next] = [fieldsOf(before), fieldsOf(after)];
  return Object.keys({ ...old, ...next }).filter((field) => !isDeepStrictEqual(old[field], next[field]));
}

/** The commit's subject is made from what changes, whatever was asked for. */
function connectorTitle(name: string, before: CompiledConfig, after: CompiledConfig): string {
  const [old, next] = [before, after].map((config) => findWrittenObject(config, "Connector", name)?.manifest);
  if (old === undefined) return `Connect ${name}`;
  if (next === undefined) return `Remove the Connector ${name}`;

  const known = new Set(writtenNames(before, "Grant"));
  const added = writtenObjects(after, "Grant").find(({ manifest }) => !known.has(manifest.metadata.name));
  const audience = added && describeAudience(added.manifest.spec.to);
  const fields = changedFields(old, next);
  if (fields.length === 0) return audience ? `Grant ${name} to ${audience}` : `Review the tools of ${name}`;

  const change =
    fields.join() === "enabled"
      ? `${next.spec.enabled ? "Enable" : "Disable"} the Connector ${name}`
      : `Change the ${new Intl.ListFormat("en-GB").format(fields)} of ${name}`;
  return audience ? `${change}, and grant it to ${audience}` : change;
}

/** `edit` is given the operation's input without the options, and runs only if the source is as it was read. */
export function connectorRequest<Input extends Options & { connector: string }>(
  input: Input,
  edit: (config: CompiledConfig, change: Omit<Input, keyof Options>) => ReturnType<ProposalRequest["edit"]>,
): ProposalRequest {
  const { reason, dryRun, allowPrune, sourceDigest, ...change } = input;
  return {
    title: (before, after) => connectorTitle(input.connector, before, after),
    reason,
    dryRun,
    allowPrune,
    edit(config) {
      assertSourceUnchanged(config, input.connector, sourceDigest);
      return edit(config, change);
    },
  };
}
