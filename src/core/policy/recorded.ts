import type { JsonObject } from "../json.ts";
import { stepsOf } from "./rules.ts";
import type { Permit } from "./snapshot.ts";

/** The top-level arguments that a rule touches: what a receipt keeps of a `read` call. */
export function ruledArguments(permit: Permit, args: JsonObject): JsonObject {
  const ruled = new Set(permit.rules.map((rule) => stepsOf(rule)[0]));
  return Object.fromEntries(Object.entries(args).filter(([name]) => ruled.has(name)));
}
