// Whether some argument rules allow nothing that others refuse. Every doubt is a "no".

import { groupedBy, setOf } from "../lists.ts";
import type { ArgumentRule } from "../manifest/manifest.ts";
import { memoize } from "../memoize.ts";
import { segmentsOf } from "../policy/conditions/path.ts";
import { isTemplate, type Scalar, valueProblem } from "../policy/conditions/value.ts";
import type { Caller, Permit } from "../policy/snapshot.ts";

type Rules = Permit["rules"];

/** No variable has a value for this caller, so a value that passes for it passes for all. */
const NOBODY: Caller = { subject: "", groups: [] };
/** Longer globs and folders are only compared for equality. */
const LONGEST_COMPARED = 256;

const byPath = memoize((rules: Rules) => groupedBy(rules, ({ path }) => path));

/** A rule cut into rules of one condition each, since each may follow from a different rule. */
const conditionsOf = memoize(({ optional, absent, ...conditions }: ArgumentRule): ArgumentRule[] =>
  Object.entries(conditions).map(([name, value]) => ({ [name]: value })),
);

/** Whether all arguments that pass `narrow` also pass `wide`, for every caller. */
export function rulesImply(narrow: Rules, wide: Rules): boolean {
  return wide.every(({ path, rule }) => {
    const given = narrow.length > 8 ? byPath(narrow).get(path) : narrow.filter((one) => one.path === path);
    return ruleFollows(given?.map((one) => one.rule) ?? [], rule);
  });
}

function ruleFollows(given: readonly ArgumentRule[], rule: ArgumentRule): boolean {
  const required = ({ optional, absent }: ArgumentRule): boolean => !optional && !absent;
  if (given.length === 0 || (required(rule) && !given.some(required))) return false;
  if (given.some(({ absent }) => absent)) return true;
  if (rule.absent) return false;
  return conditionsOf(rule).every((condition) => given.some((one) => conditionFollows(one, condition)));
}

function conditionFollows(given: ArgumentRule, condition: ArgumentRule): boolean {
  if (listedValuesPass(given, condition)) return true;
  const { min, max, glob, path, url } = condition;
  if (min !== undefined) return given.min !== undefined && given.min >= min;
  if (max !== undefined) return given.max !== undefined && given.max <= max;
  if (glob !== undefined) return given.glob?.every((pattern) => globWithin(pattern, setOf(glob))) ?? false;
  if (url !== undefined) return given.url?.origins.every((origin) => setOf(url.origins).has(origin)) ?? false;
  if (path !== undefined) return given.path !== undefined && pathWithin(given.path, path);
  return false;
}

/** A closed list of values can simply be tried. One with a variable must be listed in the same words. */
function listedValuesPass({ equals, oneOf }: ArgumentRule, condition: ArgumentRule): boolean {
  const passes = (value: Scalar): boolean =>
    isTemplate(value)
      ? condition.equals === value || (condition.oneOf !== undefined && setOf(condition.oneOf).has(value))
      : valueProblem(condition, value, NOBODY) === undefined;
  return (equals !== undefined && passes(equals)) || (oneOf?.every(passes) ?? false);
}

/** The same pattern, or one that starts alike and ends in a wildcard that takes in all the rest. */
function globWithin(pattern: string, patterns: ReadonlySet<unknown>): boolean {
  if (patterns.has(pattern)) return true;
  if (pattern.length > LONGEST_COMPARED || pattern.includes("..")) return false;
  let crossesFolders = false;
  for (let cut = pattern.length; cut >= 0; cut--) {
    if (!/^[A-Za-z0-9_./*-]?$/.test(pattern.charAt(cut))) return false;
    crossesFolders ||= pattern[cut] === "/" || pattern.startsWith("**", cut);
    const start = pattern.slice(0, cut);
    if (patterns.has(`${start}**`) || (!crossesFolders && patterns.has(`${start}*`))) return true;
  }
  return false;
}

type PathRule = NonNullable<ArgumentRule["path"]>;

const foldersOf = memoize(
  (within: readonly string[]) => new Set(within.map((one) => segmentsOf(one).join("/"))),
);

function pathWithin(given: PathRule, { within, except = [] }: PathRule): boolean {
  if (!except.every((folder) => given.except !== undefined && setOf(given.except).has(folder))) return false;
  if (within === undefined) return true;
  const allowed = foldersOf(within);
  const isInside = (folder: string): boolean => {
    const segments = segmentsOf(folder);
    if (allowed.has(segments.join("/"))) return true;
    return (
      folder.length <= LONGEST_COMPARED &&
      segments.some((_, depth) => allowed.has(segments.slice(0, depth).join("/")))
    );
  };
  return given.within?.every(isInside) ?? false;
}
