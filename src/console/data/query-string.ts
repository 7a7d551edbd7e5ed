// No token may stay in a URL, from where it would reach the browser's history and the logs of proxies. Every query
// string is written and read here, with only the token's id in its place.
import { useEffect } from "react";
import { useSearchParams } from "wouter";
import { findToken, withoutToken } from "../../core/text/tokens.ts";

export type QueryParams = Record<string, string | undefined>;

function cleanEntries(query: Record<string, string | null | undefined>): [string, string][] {
  return Object.entries(query)
    .map(([name, value]): [string, string] => [name, withoutToken(value ?? "")])
    .filter(([, value]) => value !== "");
}

/** A path with a query string. Empty parameters are left out. */
export function withQuery(path: string, query: Record<string, string | null | undefined>): string {
  const given = cleanEntries(query);
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given)}`;
}

/**
 * The URL's query parameters, and a function that changes some of them. Pages keep their filters there, so
 * that a view can be shared as a link. A change also clears `cursor`, which returns a list to its first page.
 */
export function useQueryString(): [QueryParams, (change: QueryParams) => void] {
  const [parameters, set] = useSearchParams();
  const query: QueryParams = Object.fromEntries(cleanEntries(Object.fromEntries(parameters)));
  useEffect(() => {
    if ([...parameters.values()].some(findToken)) set(withQuery("", query), { replace: true });
  });
  return [query, (change) => set(withQuery("", { ...query, cursor: undefined, ...change }))];
}
