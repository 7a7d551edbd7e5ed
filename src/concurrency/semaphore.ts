import pLimit from "p-limit";

/** Returns a function that waits for one of the permits, and resolves to a function that gives it back. */
export function createSemaphore(permits: number): () => Promise<() => void> {
  const limit = pLimit(permits);
  return () => new Promise((taken) => void limit(() => new Promise<void>((release) => taken(release))));
}
