import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { codeOf, Fault } from "../../core/fault.ts";
import { FIXED_LIMITS } from "../../core/manifest/limits.ts";
import { parseTemplateFile } from "../../core/manifest/templates/parse.ts";
import type { Profile, Template } from "../../core/manifest/templates/template.ts";
import { memoize } from "../../core/memoize.ts";
import { inertLine, quoted } from "../../core/text/inert.ts";
import type { Settings } from "../settings.ts";
import { packaged } from "./packaged.ts";

const MOST_SHOWN = 20;

function reading<T>(path: string, read: (path: string) => T): T {
  try {
    return read(path);
  } catch (cause) {
    throw new Fault(
      "templates_unreadable",
      `${inertLine(path)} cannot be read (${codeOf(cause)}).`,
      "Set TOOLGRANT_TEMPLATES_DIR to a folder of templates that this user may read.",
      { cause },
    );
  }
}

/** A file of a templates folder. It has no bytes if it is too large, or no regular file. */
export interface TemplateFile {
  file: string;
  bytes: Uint8Array | undefined;
}

export function isTemplateName(name: string): boolean {
  return /^[^./][^/]*\.ya?ml$/i.test(name);
}

/** The folder is the operator's, so links are followed: a Kubernetes ConfigMap consists of them. */
function readFolder(folder: string): TemplateFile[] {
  const names = reading(folder, (path) => readdirSync(path)).filter(isTemplateName);
  return names.sort().map((name) => {
    const file = join(folder, name);
    const stats = reading(file, (path) => statSync(path));
    const isReadable = stats.isFile() && stats.size <= FIXED_LIMITS.manifestBytes;
    return { file, bytes: isReadable ? reading(file, (path) => readFileSync(path)) : undefined };
  });
}

function templatesIn(folder: readonly TemplateFile[]): Map<string, Template> {
  const templates = new Map<string, Template>();
  const files = new Map<string, string>();
  const mistakes: string[] = [];
  for (const { file, bytes } of folder) {
    if (bytes === undefined) {
      mistakes.push(
        `${inertLine(file)} is not a file of at most ${FIXED_LIMITS.manifestBytes / 2 ** 20} MiB.`,
      );
      continue;
    }
    const parsed = parseTemplateFile(file, bytes);
    mistakes.push(...parsed.mistakes.slice(0, MOST_SHOWN));
    for (const template of parsed.templates) {
      const { name } = template.metadata;
      const first = files.get(name);
      if (first) mistakes.push(inertLine(`${first} and ${file} both hold the template ${quoted(name)}.`));
      files.set(name, file);
      templates.set(name, template);
    }
  }
  if (mistakes.length === 0) return templates;
  // Going on without a broken file could bring back the looser template that it replaces.
  throw new Fault(
    "invalid_template",
    mistakes.slice(0, MOST_SHOWN).join("\n"),
    "No template is used until that is fixed.",
  );
}

/** The operator's templates replace those of the same name. Throws `invalid_template`. */
export function profileWith(folder: readonly TemplateFile[], strict: boolean): Profile {
  const own = templatesIn(folder);
  let templates: Map<string, Template> | undefined;
  return {
    strict,
    // Most configurations name no template, and need not wait for six files to be parsed.
    get templates() {
      templates ??= new Map([...templatesIn(readFolder(packaged("templates"))), ...own]);
      return templates;
    },
  };
}

/** Read once for each process. */
export const profileOf = memoize(
  ({ templatesDir, strict }: Settings): Profile =>
    profileWith(templatesDir === undefined ? [] : readFolder(templatesDir), strict),
);
