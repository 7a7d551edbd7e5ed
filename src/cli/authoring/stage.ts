// Connects the manifest editor to the config directory on disk. A command stages its change, which validates
// it with the rest of the directory, and only then writes the files.
import type { ManifestDraft } from "../../control/authoring/draft.ts";
import { type ConfigFiles, type StagedManifest, stageManifest } from "../../control/authoring/editor.ts";
import type { ManifestEdit } from "../../control/authoring/yaml/edit-file.ts";
import type { CompiledConfig } from "../../core/compile/compile.ts";
import type { ManifestRecord } from "../../core/manifest/manifest.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { Cli } from "../context.ts";
import { readCurrentText, statWithoutSymlinks } from "./files.ts";
import { schemaFile } from "./scaffold.ts";

export function filesIn(dir: string): ConfigFiles {
  return {
    readFile: (file) => readCurrentText(dir, file),
    // Points editors at the kind's JSON Schema, if `init` has written it.
    async newFileHeader(kind, file) {
      const schema = schemaFile(kind);
      const exists = await statWithoutSymlinks(dir, schema).catch(() => undefined);
      return exists
        ? `# yaml-language-server: $schema=${"../".repeat(file.split("/").length - 1)}${schema}\n`
        : "";
    },
  };
}

export function stageInDirectory(
  cli: Cli,
  config: CompiledConfig,
  before: ManifestRecord | undefined,
  draft: ManifestDraft,
  otherEdits: readonly ManifestEdit[] = [],
): Promise<StagedManifest> {
  return stageManifest(config, { before, draft, otherEdits }, filesIn(cli.dir));
}

export function describeChange({ action, file }: StagedManifest): string {
  const verb = { created: "Wrote", updated: "Updated", unchanged: "No change to" }[action];
  return `${verb} ${escapeLine(file)}`;
}
