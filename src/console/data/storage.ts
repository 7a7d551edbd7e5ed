/** Undefined if the browser denies the page access to `localStorage`. */
export function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}
