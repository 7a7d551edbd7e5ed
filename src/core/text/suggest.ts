import { closest, distance } from "fastest-levenshtein";
import { quoted } from "./inert.ts";

/** ` Did you mean "x"?`, to append to a message, or nothing when no candidate is close. */
export function didYouMean(typed: string, candidates: Iterable<string>): string {
  const byFolded = new Map([...candidates].map((candidate) => [candidate.toLowerCase(), candidate]));
  if (byFolded.size === 0 || typed.length > 128) return "";
  const folded = typed.toLowerCase();
  const best = closest(folded, [...byFolded.keys()]);
  const near = distance(folded, best) <= Math.max(2, Math.floor(typed.length / 3));
  return near ? ` Did you mean ${quoted(byFolded.get(best) ?? best)}?` : "";
}
