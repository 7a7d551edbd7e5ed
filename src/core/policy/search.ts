// Keyword search over the tools that are listed for a caller.
import { memoize } from "../collections.ts";
import type { JsonObject } from "../json.ts";
import type { VisibleTool } from "./list.ts";

const MAX_RESULTS = 10;
const MAX_QUERY_WORDS = 32;

/** Splits camelCase too, and drops a plural `s`, so that `listIssues` matches `issue`. */
function splitWords(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
  return (spaced.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => word.replace(/(?<=\w{3})s$/, ""));
}

const wordsOf = memoize(({ connector, name, exposedName, definition }: VisibleTool) => ({
  names: splitWords(`${connector} ${name} ${exposedName}`),
  descriptionWords: new Set(splitWords(`${definition.title ?? ""} ${definition.description ?? ""}`)),
}));

function matchScore(tool: VisibleTool, queryWords: string[]): number {
  const { names, descriptionWords } = wordsOf(tool);
  const points = (word: string): number => {
    if (names.includes(word)) return 4;
    return word.length > 2 && names.some((name) => name.includes(word))
      ? 2
      : Number(descriptionWords.has(word));
  };
  // Among equals, the shorter name is the closer one.
  return (
    queryWords.reduce((sum, word) => sum + points(word), 0) -
    (queryWords.length > 0 ? names.length / 1000 : 0)
  );
}

/** The best matches among a caller's tools. An empty query matches all. It yields after each tool. */
export function* searchTools(
  listed: readonly VisibleTool[],
  query: string,
): Generator<void, { total: number; tools: JsonObject[] }> {
  const queryWords = [...new Set(splitWords(query))].slice(0, MAX_QUERY_WORDS);
  const found: { tool: VisibleTool; score: number }[] = [];
  for (const tool of listed) {
    const score = matchScore(tool, queryWords);
    if (queryWords.length === 0 || score > 0) found.push({ tool, score });
    yield;
  }
  found.sort((a, b) => b.score - a.score);
  return {
    total: found.length,
    tools: found.slice(0, MAX_RESULTS).map(({ tool: { connector, name, effect, definition } }) => ({
      connector,
      tool: name,
      effect,
      description: definition.description ?? "",
      inputSchema: definition.inputSchema ?? {},
    })),
  };
}
