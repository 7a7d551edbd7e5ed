// The result of parsing a manifest file, and placeholder results for files that are not parsed.

import { escapeLine } from "../text/escape.ts";
import { formatCount } from "../text/format.ts";
import type { Diagnostic, FieldPath, FileLocation } from "./diagnostics.ts";
import { FIXED_LIMITS } from "./limits.ts";
import type { Grant, Manifest, ManifestRecord } from "./manifest.ts";

/** A manifest that was just parsed, whose fields can still be located in its file. */
export interface ParsedManifest<M extends Manifest = Manifest> extends ManifestRecord<M> {
  /**
   * Where a field of the normalised manifest was written, or its nearest ancestor if it was not written.
   * A list item is selected by its index in the file, or by its text or `name`, as in
   * `["spec", "tools", "get_issue"]`.
   */
  locate(path: FieldPath): FileLocation;
}

export interface ParsedFile {
  file: string;
  /** The documents that are valid on their own. */
  objects: ParsedManifest[];
  /** The `manifestKey` of each document that has errors but whose kind and name could be read. */
  broken: string[];
  /** The keys in `broken` of Connectors that clearly mean to be disabled, for example with `enabled: no`. */
  switchedOff?: string[];
  /**
   * The valid parts of broken Grants, so that compiling can report errors in their Review and tools in the
   * same run.
   */
  partialGrants?: ParsedManifest<Grant>[];
  /** Part of the file could not be read, so it may declare more than is listed here. */
  incomplete: boolean;
  /**
   * Set if the file is incomplete, but can be read well enough to have a named document. It then declares no object
   * whose name is nowhere in its text.
   */
  mentions?(name: string): boolean;
  diagnostics: Diagnostic[];
}

/** A stored object, for checks that want a parsed one. Its text is gone, so every field is located at its start. */
export function asParsed<M extends Manifest>(record: ManifestRecord<M>): ParsedManifest<M> {
  return { ...record, locate: () => ({ file: escapeLine(record.file), line: record.line, column: 1 }) };
}

/** The result for a file that was not read. With severity "error" it is incomplete: it could declare anything. */
export function unreadFile(
  file: string,
  severity: Diagnostic["severity"],
  code: string,
  message: string,
): ParsedFile {
  const diagnostic = { severity, code, file: escapeLine(file), line: 1, column: 1, message };
  return {
    file: diagnostic.file,
    objects: [],
    broken: [],
    incomplete: severity === "error",
    diagnostics: [diagnostic],
  };
}

export function oversizedFile(file: string): ParsedFile {
  const message = `The file is larger than ${FIXED_LIMITS.manifestBytes / 2 ** 20} MiB. Split it, or list it in .toolgrantignore if it is not a manifest.`;
  return unreadFile(file, "error", "file_too_large", message);
}

/**
 * Returns a wrapper for parsing a series of files. Once the limit on objects is passed, it stops parsing and
 * reports the limit once, so that a huge repository costs no more than one that is just over the limit.
 */
export function createObjectLimiter(): (file: string, parse: () => ParsedFile) => ParsedFile {
  let objects = 0;
  let unread = 0;
  return (file, parse) => {
    if (objects > FIXED_LIMITS.objects) {
      const message = `This file, and maybe others, went unread: the limit of ${formatCount(FIXED_LIMITS.objects, "object")} has been passed.`;
      const placeholder = unreadFile(file, "error", "too_many_objects", message);
      return unread++ === 0 ? placeholder : { ...placeholder, diagnostics: [] };
    }
    const parsed = parse();
    objects += parsed.objects.length + parsed.broken.length;
    return parsed;
  };
}
