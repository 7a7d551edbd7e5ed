import type { Catalog } from "../../core/catalog/catalog.ts";
import { fatalErrors } from "../../core/compile/applicable.ts";
import { compile } from "../../core/compile/compile.ts";
import { IGNORE_FILE } from "../../core/manifest/selection.ts";
import type { OperatorProfile } from "../../core/manifest/templates/template.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { formatCount } from "../../core/text/format.ts";
import type { NewCommit } from "../../io/git/commits.ts";
import { readBlobs } from "../../io/git/objects.ts";
import { compileWith } from "../authoring/editor.ts";
import { addedErrors, outdatedCeilings } from "../authoring/errors.ts";
import { refreshReview } from "../authoring/refresh.ts";
import type { GitSource } from "../reconcile/git-source.ts";
import { commitFiles, PROPOSAL_AUTHOR } from "./branch.ts";

const MAX_TOOLS_LISTED = 20;

/**
 * Tools' names come from the upstream, and a git host renders a commit message as
 * Markdown and acts on mentions and on "fixes #1". So each name is put in backticks, with unusual characters
 * replaced.
 */
function quoteTool(tool: string): string {
  return `\`${escapeLine(tool).replace(/[^\w.-]/g, "?")}\``;
}

function toolListLines(label: string, tools: string[]): string[] {
  const shown = tools.slice(0, MAX_TOOLS_LISTED).map(quoteTool);
  const more = tools.length > MAX_TOOLS_LISTED ? ` and ${tools.length - MAX_TOOLS_LISTED} more` : "";
  return tools.length === 0 ? [] : [`${label}: ${shown.join(", ")}${more}`];
}

/**
 * Builds the commit on `base` that brings a Review and its Grants up to a catalog. Undefined if nothing would
 * change.
 */
export async function refreshCommit(
  source: GitSource,
  base: string,
  review: string,
  catalog: Catalog,
  profile: OperatorProfile,
): Promise<NewCommit | undefined> {
  const folder = await source.readFolder(base);
  const entries = new Map(folder.entries.map((entry) => [entry.path, entry]));
  const compiled = compile(folder.files, profile);
  // Every file that the editor may ask for is read in one batch, since a Review can have thousands of Grants.
  const affected = folder.files
    .flatMap(({ objects }) => objects)
    .filter(
      ({ manifest }) =>
        (manifest.kind === "Grant" ? manifest.spec.review : manifest.metadata.name) === review,
    )
    .map(({ file }) => file);
  const needed = [...new Set([...affected, IGNORE_FILE])].flatMap((file) => entries.get(file) ?? []);
  const texts = new Map<string, string>();
  for await (const [{ path }, bytes] of readBlobs(source.mirror.git, needed)) {
    texts.set(path, bytes.toString());
  }

  const readFile = (file: string): string => texts.get(file) ?? "";
  const { files, changed, removed } = await refreshReview({ compiled, review, catalog, readFile });
  if (files.size === 0) return undefined;

  const after = compileWith(compiled, files);
  const errors = new Set([...fatalErrors(after), ...addedErrors(compiled, after)]).size;
  const message = [
    `Refresh the Review ${review}`,
    "",
    "The server's tools differ from those that were reviewed. Read each definition before you merge.",
    "",
    ...toolListLines("Changed", changed),
    ...toolListLines("Gone or no longer reviewable, and taken out of their Grants", removed),
    ...(errors > 0
      ? ["", `This needs an edit: \`toolgrant validate\` finds ${formatCount(errors, "error")}.`]
      : []),
    ...outdatedCeilings(compiled, after, quoteTool).slice(0, MAX_TOOLS_LISTED),
  ];
  return {
    parent: base,
    author: PROPOSAL_AUTHOR,
    message: `${message.join("\n")}\n`,
    files: commitFiles(source, entries, files),
  };
}
