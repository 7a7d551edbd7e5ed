// Where a proposal reads the configuration from: a directory, or the applied state. repository-workspace.ts
// has git.

import { constants } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { appendTo } from "../../core/collections.ts";
import { codeOf, Fault } from "../../core/fault.ts";
import type { Manifest } from "../../core/manifest/manifest.ts";
import { renderManifest } from "../../core/manifest/render.ts";
import { connectorAsWritten } from "../../core/manifest/templates/resolve.ts";
import { quoted } from "../../core/text/escape.ts";
import { openConfigDirectory } from "../../io/files/directory.ts";
import { parseManifestText } from "../authoring/yaml/edit-file.ts";
import type { ProposalBase, Workspace } from "../control.ts";
import type { AppliedState } from "../state/applied.ts";

/**
 * For a server that follows a directory. Its proposals are not published: the reply holds the files to save.
 */
export function directoryWorkspace(dir: string): Workspace {
  const directory = openConfigDirectory(dir);
  const readText: ProposalBase["readFile"] = (file) =>
    readFile(join(dir, file), { encoding: "utf8", flag: constants.O_RDONLY | constants.O_NOFOLLOW }).catch(
      (error) => {
        if (codeOf(error) === "ENOENT") return "";
        throw new Fault(
          "source_unreadable",
          `${quoted(file)} cannot be read (${codeOf(error)}).`,
          "It must be a plain file.",
        );
      },
    );
  return {
    dir,
    open: async () => ({ files: await directory.read(), readFile: readText }),
    close: async () => {},
  };
}

/**
 * For a server that follows no source. The files are rendered from the applied objects, so they have no
 * comments.
 */
export function appliedBase({ objects }: AppliedState): ProposalBase {
  const documents = new Map<string, string[]>();
  for (const { manifest, file } of [...objects.values()].sort((a, b) => a.line - b.line)) {
    const written = manifest.kind === "Connector" ? (connectorAsWritten(manifest) as Manifest) : manifest;
    appendTo(documents, file, renderManifest(written));
  }
  const fileText = (file: string): string => documents.get(file)?.join("---\n") ?? "";
  return {
    files: [...documents.keys()].map((file) => parseManifestText(file, fileText(file))),
    readFile: async (file) => fileText(file),
  };
}
