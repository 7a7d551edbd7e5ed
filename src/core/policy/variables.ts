// Variables in argument rules, such as `${subject}` and `${repository.name}`, which take their values from the
// caller.
import type { Caller } from "./snapshot.ts";

const VARIABLE = /\$\{([A-Za-z0-9_.]*)\}/;

export type TextOrVariable = { text: string } | { variable: string };

export function hasVariables(text: string): boolean {
  return VARIABLE.test(text);
}

export function isTextWithVariables(value: unknown): value is string {
  return typeof value === "string" && hasVariables(value);
}

/** Splits a rule's value into its literal text and its variables. */
export function splitVariables(template: string): TextOrVariable[] {
  return template
    .split(VARIABLE)
    .map((part, index) => (index % 2 === 0 ? { text: part } : { variable: part }));
}

export function variableValue(variable: string, caller: Caller): string | undefined {
  const { subject, run } = caller;
  if (variable === "subject") return subject === "" ? undefined : subject;
  if (variable === "project") return run?.project;
  if (variable === "repository.owner") return run?.repository?.owner;
  return variable === "repository.name" ? run?.repository?.name : undefined;
}

/**
 * Fills in the variables, or returns undefined if one has no value. Values are not searched for further variables.
 */
export function fillVariables(template: string, caller: Caller, lookUp = variableValue): string | undefined {
  let text = "";
  for (const piece of splitVariables(template)) {
    const value = "text" in piece ? piece.text : lookUp(piece.variable, caller);
    if (value === undefined) return undefined;
    text += value;
  }
  return text;
}
