// Checks a call's arguments against the limits on size and depth, and for values that would not reach the upstream
// unchanged.
import { isNumber, type JsonNumber } from "../exact-number.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { stringifyJson } from "../json-text.ts";
import { type ConnectorLimits, FIXED_LIMITS } from "../manifest/limits.ts";
import { formatCount } from "../text/format.ts";

const { argumentDepth, argumentItems, argumentKeys } = FIXED_LIMITS;
/** Enough for a 256-bit integer. */
const MAX_NUMBER_LENGTH = 100;
const MAX_ESCAPE_LENGTH = "\\u0000".length;
const LONE_SURROGATE = /\p{Cs}/u;

function tooLarge({ argumentBytes }: ConnectorLimits): string {
  return `The arguments are over the limit of ${formatCount(argumentBytes, "byte")} (argumentBytes). Send less.`;
}

function stringProblem(text: string, { stringBytes }: ConnectorLimits): string | undefined {
  if (Buffer.byteLength(text) > stringBytes)
    return `A string is over the limit of ${formatCount(stringBytes, "byte")} (stringBytes). Send a shorter one.`;
  // It has no UTF-8 form, so the upstream would read another string than the one that was checked.
  if (LONE_SURROGATE.test(text)) return "A string has half of a surrogate pair. Send well-formed Unicode.";
  return undefined;
}

function numberProblem(number: JsonNumber): string | undefined {
  if (String(number).length > MAX_NUMBER_LENGTH)
    return `A number is over the limit of ${MAX_NUMBER_LENGTH} characters. Send a shorter one.`;
  return Number.isFinite(Number(number)) ? undefined : "A number is not finite. Send a smaller one.";
}

/** An array's items, or an object's keys and values. If there are too many, a message that names the limit. */
function childrenOrProblem(container: Json[] | JsonObject): Json[] | string {
  if (Array.isArray(container)) {
    if (container.length <= argumentItems) return container;
    return `An array is over the limit of ${formatCount(argumentItems, "item")}. Send fewer.`;
  }
  const keys: Json[] = Object.keys(container);
  if (keys.length <= argumentKeys) return keys.concat(Object.values(container));
  return `An object is over the limit of ${formatCount(argumentKeys, "key")}. Send fewer.`;
}

/**
 * The first limit that the arguments exceed, as a sentence for the model. It goes level by level without
 * recursing, so once it has passed, later checks can safely recurse.
 */
export function argumentLimitProblem(args: JsonObject, limits: ConnectorLimits): string | undefined {
  if (!isJsonObject(args)) return "The arguments are not a JSON object. Send an object.";
  // Bounds on the size of their JSON. Most arguments are so far below the limit that they need not be serialised.
  let minBytes = 0;
  let maxBytes = 0;
  let level: Json[] = [args];
  for (let depth = 1; level.length > 0; depth++) {
    const next: Json[] = [];
    for (const value of level) {
      let problem: string | undefined;
      maxBytes += typeof value === "string" ? value.length * MAX_ESCAPE_LENGTH + 3 : MAX_NUMBER_LENGTH + 1;
      if (isNumber(value)) problem = numberProblem(value);
      else if (typeof value === "string") {
        problem = stringProblem(value, limits);
        minBytes += value.length;
      } else if (typeof value === "object" && value !== null) {
        if (depth > argumentDepth)
          return `The arguments are nested deeper than the limit of ${formatCount(argumentDepth, "level")}. Flatten them.`;
        const contents = childrenOrProblem(value);
        if (typeof contents === "string") return contents;
        for (const item of contents) next.push(item);
        minBytes += contents.length;
      }
      if (problem !== undefined) return problem;
      if (minBytes > limits.argumentBytes) return tooLarge(limits);
    }
    level = next;
  }
  if (maxBytes <= limits.argumentBytes) return undefined;
  return Buffer.byteLength(stringifyJson(args)) > limits.argumentBytes ? tooLarge(limits) : undefined;
}
