// The subject of a commit that changes a Connector. It is made from what changes, whatever was asked for.
import { isDeepStrictEqual } from "node:util";
import type { CompiledConfig } from "../../core/compile/compile.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { describeAudience } from "../../core/policy/describe.ts";
import { findWrittenObject, writtenNames, writtenObjects } from "../authoring/objects.ts";

function changedFields(before: Connector, after: Connector): string[] {
  const fieldsOf = ({ metadata, spec }: Connector): Record<string, unknown> => ({ ...metadata, ...spec });
  const [old, next] = [fieldsOf(before), fieldsOf(after)];
  return Object.keys({ ...old, ...next }).filter((field) => !isDeepStrictEqual(old[field], next[field]));
}

export function connectorTitle(name: string, before: CompiledConfig, after: CompiledConfig): string {
  const [old, next] = [before, after].map((config) => findWrittenObject(config, "Connector", name)?.manifest);
  if (old === undefined || next === undefined) return `Connect ${name}`;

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
