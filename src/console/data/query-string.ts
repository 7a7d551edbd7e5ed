import { useSearchParams } from "wouter";

export type QueryParams = Record<string, string | undefined>;

/** A path with a query string. Empty parameters are left out. */
export function withQuery(path: string, query: Record<string, string | null | undefined>): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given)}`;
}

/**
 * The URL's query parameters, and a function that changes some of them. Pages keep their filters there, so
 * that a view can be shared as a link. A change also clears `cursor`, which returns a list to its first page.
 */
export function useQueryString(): [QueryParams, (change: QueryParams) => void] {
  const [parameters, set] = useSearchParams();
  const query: QueryParams = Object.fromEntries([...parameters].filter(([, value]) => value !== ""));
  return [query, (change) => set(withQuery("", { ...query, cursor: undefined, ...change }))];
}
