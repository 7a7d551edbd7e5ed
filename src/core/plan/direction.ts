// The direction of a change is what it does to access: `widens`, `narrows`, `mixed` or `neutral`.
import type { Direction } from "./plan-format.ts";

/** One thing that changed, in words, and what it does to access. */
export interface Difference {
  direction: Direction;
  phrase: string;
}

export function directionOf(mayGain: boolean, mayLose: boolean): Direction {
  if (mayGain) return mayLose ? "mixed" : "widens";
  return mayLose ? "narrows" : "neutral";
}

/** The direction of several changes made together. */
export function combineDirections(directions: readonly Direction[]): Direction {
  const any = (direction: Direction): boolean => directions.includes(direction);
  return directionOf(any("widens") || any("mixed"), any("narrows") || any("mixed"));
}
