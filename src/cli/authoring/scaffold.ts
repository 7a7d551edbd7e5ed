// The files that `toolgrant init` writes.
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";
import { kindFolder } from "../../control/authoring/editor.ts";
import type { Kind } from "../../core/manifest/manifest.ts";
import { IGNORE_FILE } from "../../core/manifest/selection.ts";
import { packagedPath } from "../../io/files/packaged.ts";
import { codeOwners } from "./code-owners.ts";

export type CiSystem = "github" | "gitlab" | "gitea" | "none";

const SCHEMAS_FOLDER = ".toolgrant/schemas";
const TEAMS_GUIDE = "teams/README.md";
const KINDS: Kind[] = ["Connector", "Review", "Grant", "Boundary", "Project", "Issuer", "Sink", "Test"];
const CI_FILES: Record<CiSystem, Record<string, string>> = {
  github: {
    ".github/workflows/toolgrant.yml": "github/toolgrant.yml",
    ".github/workflows/toolgrant-drift.yml": "github/toolgrant-drift.yml",
  },
  gitlab: { ".gitlab-ci.yml": "gitlab/gitlab-ci.yml" },
  gitea: { ".gitea/workflows/toolgrant.yml": "gitea/toolgrant.yml" },
  none: {},
};

const IGNORE_FILE_TEXT = `# YAML files that are not toolgrant manifests, in .gitignore syntax.
# Hidden files and folders are always skipped.
/docs/
`;

/** Where `init` puts the JSON Schema of a kind. */
export function schemaFile(kind: Kind): string {
  return `${SCHEMAS_FOLDER}/${kind.toLowerCase()}.json`;
}

/** The directory's path from the root of its git repository; "" at the root, or outside any. */
export function pathInRepository(dir: string): string {
  for (let folder = dir; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return relative(folder, dir).replaceAll(sep, "/");
  }
  return "";
}

/** The scaffolded files that a git host reads only at the root of a repository. */
export function rootFiles(ci: CiSystem): string[] {
  return ["CODEOWNERS", ...Object.keys(CI_FILES[ci])];
}

function editorSettings(): string {
  const schemas = KINDS.map((kind) => [`./${schemaFile(kind)}`, [`${kindFolder(kind)}/**/*.{yaml,yml}`]]);
  return `${JSON.stringify({ "yaml.schemas": Object.fromEntries(schemas) }, null, 2)}\n`;
}

/** Every file of a new config directory, which is at `path` in its repository. */
export async function scaffold(
  path: string,
  ci: CiSystem,
  owners: string[] | undefined,
): Promise<Map<string, string>> {
  const files = new Map(KINDS.map((kind) => [`${kindFolder(kind)}/.gitkeep`, ""]));
  files.set(IGNORE_FILE, IGNORE_FILE_TEXT);
  files.set(TEAMS_GUIDE, await readFile(packagedPath("config-examples", "multi-team", TEAMS_GUIDE), "utf8"));
  files.set(
    "CODEOWNERS",
    codeOwners({ path, owners, folders: KINDS.map(kindFolder), gitea: ci === "gitea" }),
  );
  files.set(".vscode/settings.json", editorSettings());
  for (const name of await readdir(packagedPath("schemas"))) {
    files.set(`${SCHEMAS_FOLDER}/${name}`, await readFile(packagedPath("schemas", name), "utf8"));
  }
  for (const [file, example] of Object.entries(CI_FILES[ci])) {
    const text = await readFile(packagedPath("config-examples", "ci", example), "utf8");
    files.set(
      file,
      text.replace('CONFIG_DIR: "."', () => `CONFIG_DIR: ${JSON.stringify(path || ".")}`),
    );
  }
  return files;
}
