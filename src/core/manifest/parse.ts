// Parses one manifest file. Each YAML document in it is built into a tree (yaml/), read against the schema of
// its kind (reading/), checked (checks/) and normalised. Checks across documents are in core/compile.
import type { Document } from "yaml";
import { digestOf } from "../digest.ts";
import { escapeLine } from "../text/escape.ts";
import { checkDocument } from "./checks/document.ts";
import { type Diagnostic, fieldMessage, type OffsetDiagnostic } from "./diagnostics.ts";
import { FIXED_LIMITS } from "./limits.ts";
import type { Grant, Manifest, WrittenGrant, WrittenManifest } from "./manifest.ts";
import { normalise } from "./normalise.ts";
import { oversizedFile, type ParsedFile, type ParsedManifest } from "./parsed-file.ts";
import { readFields } from "./reading/fields.ts";
import { isMarkedDisabled, readKey, readKind } from "./reading/kind.ts";
import { KIND_SCHEMAS } from "./schema.ts";
import { decodeText, positionLookup, type TextPosition } from "./yaml/decode.ts";
import { parseDocuments } from "./yaml/documents.ts";
import { lazyLocator, offsetOfField } from "./yaml/locate.ts";
import { syntaxErrors } from "./yaml/syntax.ts";
import { buildTree, type FileParseState, hasContent, type YamlNode } from "./yaml/tree.ts";

interface ManifestParseState extends FileParseState {
  parsed: ParsedFile;
  positionOf(offset: number): TextPosition;
}

/** Returns every valid object and every diagnostic of one file. Bad content never makes it throw. */
export function parseManifestFile(file: string, bytes: Uint8Array): ParsedFile {
  if (bytes.length > FIXED_LIMITS.manifestBytes) return oversizedFile(file);
  const { text, error } = decodeText(bytes);
  const parsed: ParsedFile = { file, objects: [], broken: [], incomplete: false, diagnostics: [] };
  const state: ManifestParseState = {
    text,
    yamlErrors: [],
    aliasedValues: 0,
    parsed,
    positionOf: positionLookup(text),
  };
  if (error) state.yamlErrors.push(error);
  else for (const document of parseDocuments(text, state.yamlErrors)) addDocument(document, state);
  for (const found of state.yamlErrors) addDiagnostic(state, "error", found);
  parsed.incomplete ||= state.yamlErrors.length > 0;
  if (parsed.incomplete && parsed.objects.length + parsed.broken.length > 0) {
    const words = new Set(text.split(/[^a-z0-9-]+/));
    parsed.mentions = (name) => words.has(name);
  }
  parsed.diagnostics.sort((a, b) => a.line - b.line || a.column - b.column);
  return parsed;
}

function addDiagnostic(
  { parsed, positionOf }: ManifestParseState,
  severity: Diagnostic["severity"],
  { offset, code, message }: OffsetDiagnostic,
): void {
  parsed.diagnostics.push({ severity, code, file: escapeLine(parsed.file), ...positionOf(offset), message });
}

function addDocument(document: Document.Parsed, state: ManifestParseState): void {
  const { parsed, yamlErrors, positionOf, text } = state;
  const syntax = syntaxErrors(document, text, positionOf);
  const errorsBefore = yamlErrors.length;
  const root = buildTree(document.contents, state);
  if (syntax.length > 0) {
    // After a syntax error the tree is a guess. It is good enough to find the kind and name, but the errors
    // found while building it are dropped.
    yamlErrors.length = errorsBefore;
    for (const found of syntax) yamlErrors.push(found);
  }
  if (!hasContent(root)) return;

  const { manifest, partialGrant } = syntax.length === 0 ? readManifest(root, state) : {};
  const toParsed = <M extends Manifest>(found: M): ParsedManifest<M> => {
    const start = positionOf(document.range[0]);
    const documentText = text.slice(document.range[0] - start.column + 1, document.range[2]);
    const locate = lazyLocator(escapeLine(parsed.file), documentText, start.line);
    const { line } = positionOf(root.offset);
    return { manifest: found, digest: digestOf(found), file: parsed.file, line, locate };
  };
  if (manifest !== undefined && yamlErrors.length === errorsBefore)
    return void parsed.objects.push(toParsed(manifest));

  const key = readKey(root);
  if (key === undefined) parsed.incomplete = true;
  else parsed.broken.push(key);
  if (key !== undefined && isMarkedDisabled(root)) {
    parsed.switchedOff ??= [];
    parsed.switchedOff.push(key);
  }
  if (partialGrant !== undefined) {
    parsed.partialGrants ??= [];
    parsed.partialGrants.push(toParsed(partialGrant));
  }
}

function readManifest(
  root: YamlNode,
  state: ManifestParseState,
): { manifest?: Manifest; partialGrant?: Grant } {
  const identity = readKind(root);
  if (!("kind" in identity)) {
    addDiagnostic(state, "error", identity);
    return {};
  }
  const { fields, errors, invalidPaths } = readFields(
    identity.root,
    identity.kind,
    KIND_SCHEMAS[identity.kind],
  );
  for (const found of errors) addDiagnostic(state, "error", found);
  const invalidFields = new Set(invalidPaths);
  for (const found of checkDocument(identity.kind, fields as WrittenManifest)) {
    const { severity, code, path } = found;
    // If part of this value was removed for an error that is already reported, another error would only be a
    // consequence of that one.
    if (invalidPaths.has(JSON.stringify(path))) continue;
    addDiagnostic(state, severity, { offset: offsetOfField(root, path), code, message: fieldMessage(found) });
    if (severity === "error") invalidFields.add(JSON.stringify(path.slice(0, 2)));
  }
  if (invalidFields.size === 0) return { manifest: normalise(fields as WrittenManifest) };
  return identity.kind === "Grant"
    ? { partialGrant: validPartOfGrant(fields as Partial<WrittenGrant>, invalidFields) }
    : {};
}

/**
 * The valid `review`, `tools` and `arguments` of a broken Grant, as a Grant with an empty name and no
 * audience. Returns undefined unless at least `review` and `tools` are valid.
 */
function validPartOfGrant(
  { spec }: Partial<WrittenGrant>,
  invalidFields: ReadonlySet<string>,
): Grant | undefined {
  const isValid = (field: string): boolean => !invalidFields.has(JSON.stringify(["spec", field]));
  if (spec?.review === undefined || spec.tools === undefined || !["review", "tools"].every(isValid))
    return undefined;
  const rules = isValid("arguments") ? spec.arguments : undefined;
  const validSpec = { review: spec.review, tools: spec.tools, arguments: rules, to: {} };
  return normalise({
    apiVersion: "toolgrant/v1",
    kind: "Grant",
    metadata: { name: "" },
    spec: validSpec,
  }) as Grant;
}
