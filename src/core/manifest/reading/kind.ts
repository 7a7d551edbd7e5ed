// Reads the kind and name of a document, and whether it is disabled, even if the rest of it is invalid.

import { joinWithOr } from "../../text/format.ts";
import { didYouMean } from "../../text/suggest.ts";
import type { OffsetDiagnostic } from "../diagnostics.ts";
import type { Kind } from "../manifest.ts";
import { fieldSchema, isKind, KIND_SCHEMAS } from "../schema.ts";
import { offsetOfField } from "../yaml/locate.ts";
import { type MapNode, textAt, type YamlNode } from "../yaml/tree.ts";
import { readScalar } from "./scalars.ts";

const KINDS = Object.keys(KIND_SCHEMAS);
const OR_IGNORE = "If the file is not for toolgrant, list it in .toolgrantignore.";

/** Returns the document's kind, or an error if it has no kind that this release knows. */
export function readKind(root: YamlNode): { kind: Kind; root: MapNode } | OffsetDiagnostic {
  if (root.type !== "map") {
    const message = `This is not a manifest, which is a map with apiVersion, kind, metadata and spec. Remove it. ${OR_IGNORE}`;
    return { offset: root.offset, code: "not_a_manifest", message };
  }
  const kind = textAt(root, "kind");
  if (kind !== undefined && isKind(kind)) return { kind, root };
  const offset = offsetOfField(root, ["kind"]);
  if (kind === undefined) {
    return {
      offset,
      code: "missing_field",
      message: `kind is missing. Add it: it must be ${joinWithOr(KINDS)}. ${OR_IGNORE}`,
    };
  }
  return {
    offset,
    code: "unknown_kind",
    message: `kind must be ${joinWithOr(KINDS)}.${didYouMean(kind, KINDS) || ` ${OR_IGNORE}`}`,
  };
}

/**
 * The document's key, such as `Grant/payments`, if its kind and name are valid, whatever else is wrong with
 * it.
 */
export function readKey(root: YamlNode): string | undefined {
  const kind = textAt(root, "kind");
  const metadata = root.type === "map" ? root.entries.get("metadata")?.node : undefined;
  const name = metadata?.type === "map" ? metadata.entries.get("name")?.node : undefined;
  if (kind === undefined || !isKind(kind) || name?.type !== "scalar" || name.value === null) return undefined;
  const schema = fieldSchema(fieldSchema(KIND_SCHEMAS[kind], "metadata") ?? {}, "name") ?? {};
  return "value" in readScalar(name, schema) ? `${kind}/${name.text}` : undefined;
}

/**
 * Whether this is a Connector that is meant to be disabled. `enabled: no` is an error, but whoever wrote it
 * wants calls to stop.
 */
export function isMarkedDisabled(root: YamlNode): boolean {
  const spec = root.type === "map" ? root.entries.get("spec")?.node : undefined;
  return textAt(root, "kind") === "Connector" && /^(false|no|off)$/i.test(textAt(spec, "enabled") ?? "");
}
