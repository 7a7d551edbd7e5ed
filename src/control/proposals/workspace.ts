// Where a proposal reads the configuration from: a directory, or the applied state. repository-workspace.ts
// has git.
import { constants } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, Fault } from "../../core/fault.ts";
import { addTo } from "../../core/lists.ts";
import type { Manifest } from "../../core/manifest/manifest.ts";
import type { ParsedFile } from "../../core/manifest/parsed.ts";
import { renderManifest } from "../../core/manifest/render.ts";
import { unresolved } from "../../core/manifest/templates/resolve.ts";
import { quoted } from "../../core/text/inert.ts";
import { openDirectory } from "../../io/files/directory.ts";
import { parseText } from "../authoring/edit.ts";
import type { Applied } from "../state/applied.ts";

interface PublishedBranch {
  branch: string;
  commit: string;
  pullRequestUrl: string | null;
}

/** The configuration that a proposal starts from. */
export interface ProposalBase {
  files: ParsedFile[];
  /** A file's text; "" if there is none. */
  readFile(file: string): Promise<string>;
  /** Commits these texts to a new branch. "" deletes a file. Absent if there is no repository. */
  publish?(files: Map<string, string>, commit: { topic: string; message: string }): Promise<PublishedBranch>;
}

/** Where a server finds the configuration that it follows, to propose changes to it. */
export interface Workspace {
  /** The config directory, if the server follows one. No secret may be read from inside it. */
  dir?: string;
  open(): Promise<ProposalBase>;
  close(): Promise<void>;
}

/**
 * For a server that follows a directory. Its proposals are not published: the reply holds the files to save.
 */
export function directoryWorkspace(dir: string): Workspace {
  const directory = openDirectory(dir);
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
export function appliedBase({ objects }: Applied): ProposalBase {
  const documents = new Map<string, string[]>();
  for (const { manifest, file } of [...objects.values()].sort((a, b) => a.line - b.line)) {
    const written = manifest.kind === "Connector" ? (unresolved(manifest) as Manifest) : manifest;
    addTo(documents, file, renderManifest(written));
  }
  const fileText = (file: string): string => documents.get(file)?.join("---\n") ?? "";
  return {
    files: [...documents.keys()].map((file) => parseText(file, fileText(file))),
    readFile: async (file) => fileText(file),
  };
}
