import type { Caller } from "./snapshot.ts";

const VARIABLE = /\$\{([A-Za-z0-9_.]*)\}/;

export type Piece = { text: string } | { variable: string };

export function hasVariables(text: string): boolean {
  return VARIABLE.test(text);
}

export function isTextWithVariables(value: unknown): value is string {
  return typeof value === "string" && hasVariables(value);
}

/** A rule's value, cut into what was written and the variables between. */
export function piecesOf(template: string): Piece[] {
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

/** The text with its variables filled in once, or nothing if one is missing. */
export function filled(template: string, caller: Caller, lookUp = variableValue): string | undefined {
  let text = "";
  for (const piece of piecesOf(template)) {
    const value = "text" in piece ? piece.text : lookUp(piece.variable, caller);
    if (value === undefined) return undefined;
    text += value;
  }
  return text;
}
