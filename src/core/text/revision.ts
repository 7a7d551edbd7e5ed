/** A commit or a digest, short enough to read. */
export function shortRevision(revision: string): string {
  return revision.replace(/([0-9a-f]{12})[0-9a-f]+/, "$1");
}
