/** The one error type. Refusals are values; this is for what should not have happened. */
export class Fault extends Error {
  /** Stable, snake_case: programs match on it. */
  readonly code: string;
  /** What to do next, as a sentence. */
  readonly hint: string;

  constructor(code: string, message: string, hint: string, options?: ErrorOptions) {
    super(message, options);
    this.name = "Fault";
    this.code = code;
    this.hint = hint;
  }
}

export function isFault(error: unknown, code: string): error is Fault {
  return error instanceof Fault && error.code === code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node or driver error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
