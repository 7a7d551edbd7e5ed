// Converts between a Fault, which is thrown, and a Problem, which is the same as data that can be stored and shown.
import { Fault } from "../fault.ts";
import type { Problem } from "./format.ts";

export function asProblem({ code, message, hint }: Problem): Problem {
  return { code, message, hint };
}

export function asFault({ code, message, hint }: Problem): Fault {
  return new Fault(code, message, hint);
}

/**
 * Makes a `catch` handler that rethrows a Fault with the sentence `done` before its message. Use it when an earlier
 * step has succeeded and is not undone, so that the user knows.
 */
export function prefixFault(done: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof Fault)) throw error;
    throw new Fault(error.code, `${done} ${error.message}`, error.hint);
  };
}
