import { isJsonObject, type Json, type JsonObject, objectOrEmpty, ownValue } from "../json.ts";
import { quoted } from "../text/escape.ts";
import { withSetOrderOf } from "./ordering.ts";
import { compareSchemas, describeValueChange, differingKeys, type ToolChange } from "./schema/changes.ts";

const MAX_PHRASES = 20;

const isTextOrMissing = (value: Json | undefined): boolean => typeof (value ?? "") === "string";

/** The value that the MCP specification gives each hint when it is missing. */
const DEFAULT_HINTS = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: false,
  openWorldHint: true,
};

function annotationChanges(before: JsonObject, after: JsonObject): ToolChange[] {
  return differingKeys(before, after).map((name) => {
    const [from, to] = [ownValue(before, name), ownValue(after, name)];
    if (name === "title" && isTextOrMissing(to)) return { phrase: "rewords the title", compatible: true };
    const spelledOut = from === undefined && to === ownValue(DEFAULT_HINTS, name);
    const phrase = spelledOut
      ? "spells out default annotations"
      : describeValueChange(`the annotation ${quoted(name)}`, from, to);
    return { phrase, compatible: false };
  });
}

function fieldChanges(field: string, from: Json | undefined, to: Json | undefined): ToolChange[] {
  if ((field === "description" || field === "title") && isTextOrMissing(to))
    return [{ phrase: `rewords the ${field}`, compatible: true }];
  if ((field === "inputSchema" || field === "outputSchema") && isJsonObject(from) && isJsonObject(to))
    return compareSchemas(field, from, to);
  const inAnnotations =
    field === "annotations" ? annotationChanges(objectOrEmpty(from), objectOrEmpty(to)) : [];
  if (inAnnotations.length > 0) return inAnnotations;
  return [{ phrase: describeValueChange(quoted(field), from, to), compatible: false }];
}

/**
 * Describes how a tool differs from its reviewed definition, in escaped phrases, with the incompatible
 * changes first. The tool is compatible if only its wording changed, or optional arguments were added.
 * Reordering a set is no change.
 */
export function compareTools(
  reviewed: JsonObject,
  discovered: JsonObject,
): { compatible: boolean; changes: string[] } {
  const aligned = withSetOrderOf(discovered, reviewed);
  const changes = differingKeys(reviewed, aligned)
    .flatMap((field) => fieldChanges(field, ownValue(reviewed, field), ownValue(aligned, field)))
    .sort((a, b) => Number(a.compatible) - Number(b.compatible));
  const phrases = [...new Set(changes.map((change) => change.phrase))];
  const more = phrases.length > MAX_PHRASES ? [`and ${phrases.length - MAX_PHRASES} more`] : [];
  return {
    compatible: changes.every((change) => change.compatible),
    changes: [...phrases.slice(0, MAX_PHRASES), ...more],
  };
}
