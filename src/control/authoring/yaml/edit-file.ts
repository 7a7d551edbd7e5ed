// Edits the objects of one YAML file in place. Comments, layout and line endings stay as they were written.

import { isDeepStrictEqual } from "node:util";
import { type Document, isMap, LineCounter, parse, parseAllDocuments } from "yaml";
import { digestOf } from "../../../core/digest.ts";
import { reviveInteger } from "../../../core/exact-number.ts";
import { Fault } from "../../../core/fault.ts";
import type { JsonObject } from "../../../core/json.ts";
import { FIXED_LIMITS } from "../../../core/manifest/limits.ts";
import {
  type Grant,
  type Manifest,
  type ManifestRecord,
  manifestKey,
} from "../../../core/manifest/manifest.ts";
import { parseManifestFile } from "../../../core/manifest/parse.ts";
import type { ParsedFile, ParsedManifest } from "../../../core/manifest/parsed-file.ts";
import { renderManifest } from "../../../core/manifest/render.ts";
import { IGNORE_FILE } from "../../../core/manifest/selection.ts";
import { quoted } from "../../../core/text/escape.ts";
import { withPins } from "../pins.ts";
import type { YamlText } from "./entries.ts";
import { patchMap } from "./patch.ts";
import { applySplices, lineStart, type Splice } from "./splice.ts";

const BOM = "\uFEFF";

export interface ManifestEdit {
  before: ManifestRecord;
  /** The normalised manifest that replaces it, or undefined to remove the object. */
  after: Manifest | undefined;
}

export function parseManifestText(file: string, text: string): ParsedFile {
  return parseManifestFile(file, Buffer.from(text));
}

/**
 * The error for a file that toolgrant would not read back. `report` says why; with none, the file is ignored.
 */
export function unreadableFileFault(file: string, report: ParsedFile | undefined): Fault {
  const reason = report?.diagnostics[0]?.message ?? `${IGNORE_FILE} lists it.`;
  return new Fault("cannot_write", `${quoted(file)} would not be read. ${reason}`, "Nothing was changed.");
}

export function assertWithinSizeLimit(file: string, text: string): void {
  if (Buffer.byteLength(text) <= FIXED_LIMITS.manifestBytes) return;
  // The parser does not read an oversized file. It only reports the size, in the words that `validate` uses.
  throw unreadableFileFault(file, parseManifestText(file, text));
}

function detectLineBreak(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

/** A file's text with one more document at its end. */
export function appendDocument(text: string, document: string): string {
  const separator = text.endsWith("\n") ? "---\n" : "\n---\n";
  return text + `${text.trim() === "" ? "" : separator}${document}`.replaceAll("\n", detectLineBreak(text));
}

/** The manifest with its fields in the order, and its tools in the form, that a person would write. */
function asWritten(manifest: Manifest): JsonObject {
  return parse(renderManifest(manifest), reviveInteger, { intAsBigInt: true });
}

/**
 * The old and new values to patch between. If only a Grant's pins move, they hold just those and the field that they
 * follow: a Review can have thousands of Grants, and rendering each one whole would take most of the time.
 */
function valuesToCompare(before: Manifest, after: Manifest): [JsonObject, JsonObject] {
  if (
    before.kind === "Grant" &&
    after.kind === "Grant" &&
    isDeepStrictEqual(withPins(before, after.spec), after)
  ) {
    const pinFields = ({ spec: { review, reviewDigest, pins } }: Grant): JsonObject => ({
      spec: { review, ...(reviewDigest && { reviewDigest }), ...(pins && { pins }) },
    });
    return [pinFields(before), pinFields(after)];
  }
  return [asWritten(before), asWritten(after)];
}

/** Each object's document, by `manifestKey`. Scalars are left as text, since only keys and offsets are needed. */
function documentsByKey(text: string, objects: readonly ParsedManifest[]): Map<string, Document.Parsed> {
  const lineCounter = new LineCounter();
  const documents = parseAllDocuments(text, { schema: "failsafe", uniqueKeys: false, lineCounter });
  const found = new Map<string, Document.Parsed>();
  let index = 0;
  for (const { manifest, line } of objects) {
    const offset = lineCounter.lineStarts[line - 1] ?? 0;
    while ((documents[index]?.range[2] ?? Infinity) <= offset) index++;
    const document = documents[index];
    if (document !== undefined) found.set(manifestKey(manifest), document);
  }
  return found;
}

/** Comments at the margin below a document are kept when it goes. They may head the next one, or be one that is set aside. */
function endBeforeComments(text: string, { range }: Document.Parsed): number {
  let end = range[2];
  for (let start = end; start > range[0]; ) {
    start = lineStart(text, start - 1);
    if (text[start] === "#") end = start;
    else if (!"\r\n".includes(text[start] ?? "")) break;
  }
  return end;
}

function splicesFor(source: YamlText, document: Document.Parsed | undefined, edit: ManifestEdit): Splice[] {
  if (document === undefined || !isMap(document.contents)) return [];
  if (edit.after === undefined) {
    const end = endBeforeComments(source.text, document);
    return [{ start: lineStart(source.text, document.range[0]), end, text: "" }];
  }
  return patchMap(source, document.contents, ...valuesToCompare(edit.before.manifest, edit.after)) ?? [];
}

/** Whether `edited` declares just the objects with these digests, and no document was broken or repaired. */
function declaresExactly(edited: ParsedFile, original: ParsedFile, digests: Set<string>): boolean {
  const intact = edited.incomplete === original.incomplete && edited.broken.length === original.broken.length;
  const { objects } = edited;
  return intact && objects.length === digests.size && objects.every(({ digest }) => digests.has(digest));
}

/**
 * Returns the file's text with the edits, or "" if no object is left. Only the text that must change is
 * touched, and the result is parsed again to verify that every other object is the same.
 */
export function editFile(file: string, written: string, edits: readonly ManifestEdit[]): string {
  // The reader takes a lone CR for a line break, but the `yaml` package does not.
  if (written.includes("\r") && !written.includes("\n"))
    return editFile(file, written.replaceAll("\r", "\n"), edits).replaceAll("\n", "\r");
  const original = parseManifestText(file, written);
  const digests = new Set(original.objects.map(({ digest }) => digest));
  if (!edits.every(({ before }) => digests.delete(before.digest))) {
    throw new Fault("file_changed", `${quoted(file)} changed while the command ran.`, "Run it again.");
  }
  for (const { after } of edits) if (after !== undefined) digests.add(digestOf(after));
  if (digests.size === 0 && !original.incomplete && original.broken.length === 0) return "";

  const bom = written.startsWith(BOM) ? BOM : "";
  const eol = detectLineBreak(written);
  const lacksFinalBreak = !written.endsWith("\n");
  const text = written.slice(bom.length) + (lacksFinalBreak ? eol : "");
  const documents = documentsByKey(text, original.objects);
  // A new block scalar can take in the blank lines or comments below it, which changes its value. If the
  // first attempt fails to verify, the second writes every new value on one line.
  for (const oneLine of [false, true]) {
    const splices = edits.flatMap((edit) =>
      splicesFor({ text, eol, oneLine }, documents.get(manifestKey(edit.before.manifest)), edit),
    );
    const spliced = bom + applySplices(text, splices);
    const edited = lacksFinalBreak ? spliced.replace(/\r?\n$/, "") : spliced;
    // An oversized file is not parsed, so it would fail to verify and be reported as the wrong problem.
    assertWithinSizeLimit(file, edited);
    if (declaresExactly(parseManifestText(file, edited), original, digests)) return edited;
  }
  throw new Fault(
    "cannot_edit",
    `${quoted(file)} cannot be edited without changing more than was asked.`,
    "Write out any value that it shares through a YAML anchor or merge key, or edit the file yourself.",
  );
}
