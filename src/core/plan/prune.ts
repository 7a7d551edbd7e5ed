/** Below this many objects, removing half of them is an ordinary edit. */
const GUARDED_FROM = 20;

/** Whether removing `removed` of `of` live objects looks more like a lost folder than an edit. */
export function tripsPruneGuard(removed: number, of: number): boolean {
  return removed > 0 && (removed === of || (of >= GUARDED_FROM && removed * 2 > of));
}
