// The `glob` condition: the whole argument must match one of the patterns.
import { cachedSet } from "../../collections.ts";
import type { Caller } from "../snapshot.ts";
import { splitVariables, type TextOrVariable } from "../variables.ts";
import { type Condition, MAX_COMPARED_LENGTH, stringCheck } from "./condition.ts";
import { variableAsName } from "./decode.ts";

export const globCondition: Condition<readonly string[]> = {
  compile(patterns) {
    const globs = patterns.map(compileGlob);
    return stringCheck((value, caller) =>
      globs.some((isMatch) => isMatch(value, caller)) ? undefined : "does not match",
    );
  },
  describe: (patterns, format) => `matches ${format(patterns, " or ")}`,
  implies: (narrow, wide) => narrow.every((pattern) => isGlobCovered(pattern, cachedSet(wide))),
};

// A token is a UTF-16 code unit to match literally, or one of these.
const STAR = -1;
const GLOBSTAR = -2;
/**
 * The second dot of a `..`. No wildcard matches it, so a value may have `..` only where the pattern spells it out.
 */
const SECOND_DOT = -3;

const DOT = ".".charCodeAt(0);
const SLASH = "/".charCodeAt(0);
const STAR_MATCHES = Array.from({ length: 128 }, (_, code) =>
  /[A-Za-z0-9_.-]/.test(String.fromCharCode(code)),
);

function tokenise(text: string): number[] {
  return (text.match(/\*+|[^*]/g) ?? []).map((part, index, parts) => {
    if (part.startsWith("*")) return part.length === 1 ? STAR : GLOBSTAR;
    return part === "." && parts[index - 1] === "." ? SECOND_DOT : part.charCodeAt(0);
  });
}

function tokeniseWithVariables(pieces: readonly TextOrVariable[], caller: Caller): number[] | undefined {
  const parts = pieces.map((piece) =>
    "text" in piece
      ? tokenise(piece.text)
      : variableAsName(piece.variable, caller)
          ?.split("")
          .map((unit) => unit.charCodeAt(0)),
  );
  return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
}

function isWildcard(token: number | undefined): boolean {
  return token === STAR || token === GLOBSTAR;
}

/**
 * Adds a position in the pattern to an ascending list. If a wildcard is there, it adds the next position too,
 * since a wildcard can match nothing.
 */
function addPosition(positions: number[], position: number, tokens: readonly number[]): void {
  if (position <= (positions.at(-1) ?? -1)) return;
  positions.push(position);
  if (isWildcard(tokens[position])) positions.push(position + 1);
}

/** Tracks every position that the match could be at, so the value is read once and nothing backtracks. */
function matchesTokens(tokens: readonly number[], value: string): boolean {
  let positions: number[] = [];
  addPosition(positions, 0, tokens);
  for (let index = 0; index < value.length && positions.length > 0; index++) {
    const unit = value.charCodeAt(index);
    const symbol = unit === DOT && value.charCodeAt(index - 1) === DOT ? SECOND_DOT : unit;
    const next: number[] = [];
    for (const position of positions) {
      const token = tokens[position];
      if (token === symbol) addPosition(next, position + 1, tokens);
      else if (isWildcard(token) && (STAR_MATCHES[symbol] || (token === GLOBSTAR && symbol === SLASH)))
        addPosition(next, position, tokens);
    }
    positions = next;
  }
  return positions.at(-1) === tokens.length;
}

export function compileGlob(pattern: string): (value: string, caller: Caller) => boolean {
  const pieces = splitVariables(pattern);
  const fixed = pieces.length === 1 ? tokenise(pattern) : undefined;
  return (value, caller) => {
    const tokens = fixed ?? tokeniseWithVariables(pieces, caller);
    return tokens !== undefined && matchesTokens(tokens, value);
  };
}

/**
 * Whether `patterns` match all that `pattern` does. It recognises two cases: they include the same pattern, or
 * one that has the same start and then ends in a wildcard that matches whatever the rest of `pattern` can.
 */
function isGlobCovered(pattern: string, patterns: ReadonlySet<unknown>): boolean {
  if (patterns.has(pattern)) return true;
  if (pattern.length > MAX_COMPARED_LENGTH || pattern.includes("..")) return false;
  let crossesFolders = false;
  for (let cut = pattern.length; cut >= 0; cut--) {
    if (!/^[A-Za-z0-9_./*-]?$/.test(pattern.charAt(cut))) return false;
    crossesFolders ||= pattern[cut] === "/" || pattern.startsWith("**", cut);
    const start = pattern.slice(0, cut);
    if (patterns.has(`${start}**`) || (!crossesFolders && patterns.has(`${start}*`))) return true;
  }
  return false;
}
