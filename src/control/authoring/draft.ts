// A draft is a manifest that was built from a user's input, is valid on its own, and is in no file yet.
// connector.ts, review.ts and grant.ts build drafts, and editor.ts puts them into files.

import { Fault } from "../../core/fault.ts";
import { parseJson, stringifyJson } from "../../core/json-text.ts";
import { errorsOf } from "../../core/manifest/diagnostics.ts";
import type { Manifest } from "../../core/manifest/manifest.ts";
import type { ParsedManifest } from "../../core/manifest/parsed-file.ts";
import { renderManifest } from "../../core/manifest/render.ts";
import { isValidName } from "../../core/manifest/values.ts";
import { quoted } from "../../core/text/escape.ts";
import { parseManifestText } from "./yaml/edit-file.ts";

export interface ManifestDraft<M extends Manifest = Manifest> extends ParsedManifest<M> {
  /** The YAML to write if the object is new. An existing object is edited in place instead. */
  text: string;
  /** The file to add it to if it is new, in place of its kind's default. */
  newFile?: string | undefined;
}

/** A change to some fields: a value replaces the field, null removes it, and undefined leaves it as it is. */
export type FieldChanges<Fields> = { [Field in keyof Fields]?: Fields[Field] | null };

export function applyFieldChanges(fields: object, changes: object): Record<string, unknown> {
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  return Object.fromEntries([
    ...Object.entries(fields),
    ...given.map(([key, value]) => [key, value ?? undefined]),
  ]);
}

/**
 * Checks an object's name before there is a draft to validate. It must be checked, since it becomes a file
 * name.
 */
export function objectNameProblems(name: string): string[] {
  if (isValidName(name)) return [];
  return [`${quoted(name)} is not a name: use up to 63 of a-z, 0-9 and -, with no - at either end.`];
}

/** Throws one Fault that lists all the problems with a user's input, if there are any. */
export function assertNoProblems(problems: readonly string[]): void {
  if (problems.length > 0)
    throw new Fault("invalid_input", [...new Set(problems)].join("\n"), "Nothing was changed.");
}

/**
 * Validates a manifest by rendering it and parsing it like any file. Its errors are thrown together with
 * `problems`, those that the caller found in the input, so that the user sees everything in one run.
 */
export function draftManifest<M extends Manifest>(
  written: object,
  problems: readonly string[] = [],
): ManifestDraft<M> {
  // The round trip through JSON drops the fields that are undefined.
  const text = renderManifest(parseJson(stringifyJson(written)));
  const { objects, diagnostics } = parseManifestText("draft.yaml", text);
  assertNoProblems([...problems, ...errorsOf(diagnostics).map(({ message }) => message)]);
  return { ...(objects[0] as ParsedManifest<M>), text };
}
