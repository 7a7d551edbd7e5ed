import { closest, distance } from "fastest-levenshtein";
import { quoted } from "./escape.ts";

/** Returns ` Did you mean "x"?` to append to a message, or an empty string if no candidate is close. */
export function didYouMean(typed: string, candidates: Iterable<string>): string {
  const byLowerCase = new Map([...candidates].map((candidate) => [candidate.toLowerCase(), candidate]));
  if (byLowerCase.size === 0 || typed.length > 128) return "";
  const lowerCase = typed.toLowerCase();
  const best = closest(lowerCase, [...byLowerCase.keys()]);
  const isClose = distance(lowerCase, best) <= Math.max(2, Math.floor(typed.length / 3));
  return isClose ? ` Did you mean ${quoted(byLowerCase.get(best) ?? best)}?` : "";
}
