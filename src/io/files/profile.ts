// Loads the profile that manifests are compiled with: the strict flag, the templates that ship with
// toolgrant, and the operator's own from TOOLGRANT_TEMPLATES_DIR.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { memoize } from "../../core/collections.ts";
import { codeOf, Fault } from "../../core/fault.ts";
import { FIXED_LIMITS } from "../../core/manifest/limits.ts";
import { parseTemplateFile } from "../../core/manifest/templates/parse.ts";
import type { OperatorProfile, Template } from "../../core/manifest/templates/template.ts";
import { escapeLine, quoted } from "../../core/text/escape.ts";
import type { Settings } from "../settings.ts";
import { packagedPath } from "./packaged.ts";

const MAX_ERRORS_SHOWN = 20;

function readOrThrow<T>(path: string, read: (path: string) => T): T {
  try {
    return read(path);
  } catch (cause) {
    throw new Fault(
      "templates_unreadable",
      `${escapeLine(path)} cannot be read (${codeOf(cause)}).`,
      "Set TOOLGRANT_TEMPLATES_DIR to a folder of templates that this user may read.",
      { cause },
    );
  }
}

/** A file in a templates folder. `bytes` is undefined if it is too large, or is not a regular file. */
export interface TemplateFile {
  file: string;
  bytes: Uint8Array | undefined;
}

export function isTemplateFileName(name: string): boolean {
  return /^[^./][^/]*\.ya?ml$/i.test(name);
}

/**
 * Symlinks are followed here. The operator controls this folder, and a Kubernetes ConfigMap is mounted as
 * symlinks.
 */
function readFolder(folder: string): TemplateFile[] {
  const names = readOrThrow(folder, (path) => readdirSync(path)).filter(isTemplateFileName);
  return names.sort().map((name) => {
    const file = join(folder, name);
    const stats = readOrThrow(file, (path) => statSync(path));
    const isReadable = stats.isFile() && stats.size <= FIXED_LIMITS.manifestBytes;
    return { file, bytes: isReadable ? readOrThrow(file, (path) => readFileSync(path)) : undefined };
  });
}

function parseTemplates(folder: readonly TemplateFile[]): Map<string, Template> {
  const templates = new Map<string, Template>();
  const files = new Map<string, string>();
  const mistakes: string[] = [];
  for (const { file, bytes } of folder) {
    if (bytes === undefined) {
      mistakes.push(
        `${escapeLine(file)} is not a file of at most ${FIXED_LIMITS.manifestBytes / 2 ** 20} MiB.`,
      );
      continue;
    }
    const parsed = parseTemplateFile(file, bytes);
    mistakes.push(...parsed.mistakes.slice(0, MAX_ERRORS_SHOWN));
    for (const template of parsed.templates) {
      const { name } = template.metadata;
      const first = files.get(name);
      if (first) mistakes.push(escapeLine(`${first} and ${file} both hold the template ${quoted(name)}.`));
      files.set(name, file);
      templates.set(name, template);
    }
  }
  if (mistakes.length === 0) return templates;
  // Skipping a broken file is not safe: it could bring back the looser shipped template that the file
  // replaces.
  throw new Fault(
    "invalid_template",
    mistakes.slice(0, MAX_ERRORS_SHOWN).join("\n"),
    "No template is used until that is fixed.",
  );
}

/** The templates in `folder` replace shipped ones of the same name. Throws the Fault `invalid_template`. */
export function buildProfile(
  folder: readonly TemplateFile[],
  strict: boolean,
  { allowHttp, record }: Pick<OperatorProfile, "allowHttp" | "record"> = {},
): OperatorProfile {
  const operatorTemplates = parseTemplates(folder);
  let templates: Map<string, Template> | undefined;
  return {
    strict,
    allowHttp,
    record,
    // Parsed on first use: most configurations name no template, and need not wait for the shipped ones.
    get templates() {
      templates ??= new Map([...parseTemplates(readFolder(packagedPath("templates"))), ...operatorTemplates]);
      return templates;
    },
  };
}

/** Memoized on the settings object, so a process reads the folder once. */
export const loadProfile = memoize(
  ({ templatesDir, strict, allowHttp, record }: Settings): OperatorProfile =>
    buildProfile(templatesDir === undefined ? [] : readFolder(templatesDir), strict, { allowHttp, record }),
);
