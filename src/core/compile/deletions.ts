// What a commit with errors still says about the live objects. A part of it that cannot be read deletes nothing.
import { appendTo } from "../collections.ts";
import { type ManifestRecord, manifestKey } from "../manifest/manifest.ts";
import type { ParsedFile } from "../manifest/parsed-file.ts";
import { isTeamKind, type Teams } from "./teams.ts";

/** Whether the file is inside one that may declare the name. A folder that could not be read hides every file in it. */
function isHidden({ file, manifest }: ManifestRecord, incomplete: ReadonlyMap<string, ParsedFile>): boolean {
  for (let end = file.length; end > 0; end = file.lastIndexOf("/", end - 1)) {
    const unread = incomplete.get(file.slice(0, end));
    if (unread !== undefined && (unread.mentions?.(manifest.metadata.name) ?? true)) return true;
  }
  return false;
}

/**
 * Returns a function that gives the file in which the commit has, or may have, a live object, and undefined if the
 * commit deletes it. Another team's object with the same name does not keep it alive, unless it is the very same Grant
 * or Test.
 */
export function createLiveLocator(
  files: readonly ParsedFile[],
  { folderOf }: Teams,
): (live: ManifestRecord) => string | undefined {
  const declarations = new Map<string, { file: string; digest?: string }[]>();
  for (const { file, objects, broken } of files) {
    for (const { manifest, digest } of objects)
      appendTo(declarations, manifestKey(manifest), { file, digest });
    for (const key of broken) appendTo(declarations, key, { file });
  }
  const incomplete = new Map(files.filter((file) => file.incomplete).map((file) => [file.file, file]));
  return (live) => {
    const declared = declarations.get(manifestKey(live.manifest)) ?? [];
    const home = folderOf(live.file);
    const moved = isTeamKind(live.manifest)
      ? declared.find(({ digest }) => digest === live.digest)
      : undefined;
    return (
      declared.find(({ file }) => folderOf(file) === undefined)?.file ??
      declared.find(({ file }) => folderOf(file) === home)?.file ??
      (isHidden(live, incomplete) ? live.file : moved?.file)
    );
  };
}
