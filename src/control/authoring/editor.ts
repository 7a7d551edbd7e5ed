// The one editor of manifest files, for the command line and for proposals. It only computes the files' new
// texts: the caller writes them to disk, or commits them.

import { groupedBy } from "../../core/collections.ts";
import { type CompiledConfig, compile } from "../../core/compile/compile.ts";
import { digestOf } from "../../core/digest.ts";
import type { Fault } from "../../core/fault.ts";
import type { Diagnostic } from "../../core/manifest/diagnostics.ts";
import { diagnosticMatcher, errorsOf } from "../../core/manifest/diagnostics.ts";
import { type Kind, type ManifestRecord, manifestKey } from "../../core/manifest/manifest.ts";
import { IGNORE_FILE, selectFiles } from "../../core/manifest/selection.ts";
import { assertNoProblems, type ManifestDraft } from "./draft.ts";
import { toleratedErrors } from "./errors.ts";
import { allWrittenObjects } from "./objects.ts";
import {
  appendDocument,
  assertWithinSizeLimit,
  editFile,
  type ManifestEdit,
  parseManifestText,
  unreadableFileFault,
} from "./yaml/edit-file.ts";

/** A draft, which replaces any object of its kind and name; or an edit of an object that exists. */
export type ManifestChange = ManifestDraft | ManifestEdit;

/** The files of a configuration, wherever they are kept. */
export interface ConfigFiles {
  /** Returns "" if there is no such file. */
  readFile(file: string): string | Promise<string>;
  /** Comment lines to put at the top of a new file. */
  newFileHeader?(kind: Kind, file: string): Promise<string>;
  /** Replaces the default error for a file that `.toolgrantignore` would exclude. */
  ignoredFileFault?(file: string): Fault;
}

/** One drafted object in its place among the others, before any file is written. */
export interface StagedManifest {
  /** The file that declares the object. */
  file: string;
  action: "created" | "updated" | "unchanged";
  /** The new text of each file that changes. */
  files: Map<string, string>;
  /** The object's own warnings, and the diagnostics that the change adds to other objects. */
  consequences: Diagnostic[];
  /** The configuration with the change. */
  after: CompiledConfig;
}

export function kindFolder(kind: Kind): string {
  return kind === "Boundary" ? "boundaries" : `${kind.toLowerCase()}s`;
}

/** The file that a new object is written to. An object may be declared in any file. */
export function defaultManifestFile(kind: Kind, name: string): string {
  return `${kindFolder(kind)}/${name}.yaml`;
}

export function fileForNew({ manifest, newFile }: ManifestDraft): string {
  return newFile ?? defaultManifestFile(manifest.kind, manifest.metadata.name);
}

/** Compiles the configuration with these texts in place of its files'. */
export function compileWith(
  { files, profile }: CompiledConfig,
  texts: ReadonlyMap<string, string>,
): CompiledConfig {
  const kept = files.filter(({ file }) => !texts.has(file));
  return compile([...kept, ...[...texts].map(([file, text]) => parseManifestText(file, text))], profile);
}

/** Sorts changes into edits of existing objects and new objects. Edits that change nothing are left out. */
function splitChanges(
  config: CompiledConfig,
  changes: readonly ManifestChange[],
): { edits: ManifestEdit[]; additions: ManifestDraft[] } {
  const existing = new Map<string, ManifestRecord>(
    allWrittenObjects(config).map((object) => [manifestKey(object.manifest), object]),
  );
  const edits: ManifestEdit[] = [];
  const additions: ManifestDraft[] = [];
  for (const change of changes) {
    if ("before" in change) {
      edits.push(change);
      continue;
    }
    const before = existing.get(manifestKey(change.manifest));
    if (before) edits.push({ before, after: change.manifest });
    else additions.push(change);
  }
  const hasEffect = ({ before, after }: ManifestEdit): boolean =>
    after === undefined || digestOf(after) !== before.digest;
  return { edits: edits.filter(hasEffect), additions };
}

/** A file that is too large or ignored could be written, but toolgrant would never read it. */
async function assertWouldBeRead(texts: ReadonlyMap<string, string>, files: ConfigFiles): Promise<void> {
  if (texts.size === 0) return;
  const ignoreText = await files.readFile(IGNORE_FILE);
  for (const [path, text] of texts) {
    assertWithinSizeLimit(path, text);
    const { read, unread } = selectFiles([{ path, type: "file", size: Buffer.byteLength(text) }], ignoreText);
    if (read.length === 0) throw files.ignoredFileFault?.(path) ?? unreadableFileFault(path, unread[0]);
  }
}

/**
 * Returns the new text of each file that the changes touch, or "" for a file that is left with no object. An
 * existing object is edited in place, keeping comments and layout. A new one is appended to its file.
 */
export async function editManifests(
  config: CompiledConfig,
  changes: readonly ManifestChange[],
  files: ConfigFiles,
): Promise<Map<string, string>> {
  const { edits, additions } = splitChanges(config, changes);
  const texts = new Map<string, string>();
  for (const [file, fileEdits] of groupedBy(edits, ({ before }) => before.file)) {
    texts.set(file, editFile(file, await files.readFile(file), fileEdits));
  }
  for (const draft of additions) {
    const { manifest, text } = draft;
    const file = fileForNew(draft);
    const present = texts.get(file) ?? (await files.readFile(file));
    const header = present === "" ? await files.newFileHeader?.(manifest.kind, file) : undefined;
    texts.set(file, (header ?? "") + appendDocument(present, text));
  }
  await assertWouldBeRead(texts, files);
  return texts;
}

/**
 * Throws the errors of the object `key` in `file`, but for a tool's pin that was stale already. Returns its other
 * diagnostics, and whatever is newly wrong elsewhere.
 */
function checkObject(before: CompiledConfig, after: CompiledConfig, file: string, key: string): Diagnostic[] {
  const parsed = after.files.find((one) => one.file === file);
  const objects = parsed?.objects ?? [];
  const parseErrors = errorsOf(parsed?.diagnostics ?? []);
  const index = objects.findIndex(({ manifest }) => manifestKey(manifest) === key);
  if (index === -1) assertNoProblems(parseErrors.map(({ message }) => `${file}: ${message}`));

  // The object's lines run up to the next valid object. Parse errors among them belong to a broken document
  // between.
  const [start, end] = [objects[index]?.line ?? 0, objects[index + 1]?.line ?? Infinity];
  const isParseError = diagnosticMatcher(parseErrors);
  const isOwn = (one: Diagnostic): boolean =>
    one.file === file && one.line >= start && one.line < end && !isParseError(one);
  const wasTolerated = diagnosticMatcher(toleratedErrors(before));
  const ownErrors = errorsOf(after.diagnostics.filter(isOwn)).filter((one) => !wasTolerated(one));
  assertNoProblems(ownErrors.map(({ message }) => message));

  const wasThere = diagnosticMatcher(before.diagnostics);
  return after.diagnostics.filter((one) => isOwn(one) || !wasThere(one));
}

/**
 * Puts one draft into the configuration, in place of `before` if that is given, and compiles the result. Only
 * the object's own errors are thrown, so that a person can work on one object while other files are broken.
 */
export async function stageManifest(
  config: CompiledConfig,
  {
    before,
    draft,
    otherEdits,
  }: { before?: ManifestRecord; draft: ManifestDraft; otherEdits: readonly ManifestEdit[] },
  files: ConfigFiles,
): Promise<StagedManifest> {
  const { manifest } = draft;
  const file = before?.file ?? fileForNew(draft);
  const texts = await editManifests(config, [draft, ...otherEdits], files);
  const after = compileWith(config, texts);
  const consequences = checkObject(config, after, file, manifestKey(manifest));
  const updated = texts.has(file) ? "updated" : "unchanged";
  return { file, action: before === undefined ? "created" : updated, files: texts, consequences, after };
}
