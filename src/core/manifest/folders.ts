// Matches files to the folders that Boundaries name. A path is never resolved: git can store a folder called `..`, and
// a file below it still belongs to the folder in which it is stored.

/** Letter case and accents' encoding are ignored, because some file systems take such names for one folder. */
export function folderKey(path: string): string {
  return path.normalize("NFC").toLowerCase();
}

/**
 * The keys of the folders that hold a file, innermost first. The file's own path is the first, since a link or an
 * unreadable folder is reported as a file.
 */
export function enclosingFolders(file: string): string[] {
  const path = `${folderKey(file)}/`;
  const folders: string[] = [];
  for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1))
    folders.push(path.slice(0, end + 1));
  return folders.reverse();
}

/** `folder` is one of a Boundary's `paths`. */
export function isInFolder(file: string, folder: string): boolean {
  return enclosingFolders(file).includes(folderKey(folder));
}
