/**
 * The error type that toolgrant throws when something has gone wrong. An expected refusal, such as a call
 * that policy denies, is returned as a value instead.
 */
export class Fault extends Error {
  /** In snake_case. Programs match on it, so it must not change. */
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

/**
 * Whether toolgrant's own database is at fault. Such an error says nothing about an upstream or a repository, and
 * must not be recorded against one.
 */
export function isStoreFault(error: unknown): boolean {
  return error instanceof Fault && error.code.startsWith("store_");
}

/** Whether the database cannot be reached at all: it is down, is gone, or no longer takes the password. */
export function isStoreOutage(error: unknown): boolean {
  return ["store_unavailable", "store_login_refused", "store_missing"].some((code) => isFault(error, code));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node or driver error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
