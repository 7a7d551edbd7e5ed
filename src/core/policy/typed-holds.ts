// What the server, the command line and the console all need to know of a hold that a person is about to place.

/** Lower-cases the kind. Plans print `Grant/payments`, and people paste that. */
export function normaliseHoldTarget(typed: string): string {
  return typed.replace(/^[A-Za-z]+(?=\/)/, (kind) => kind.toLowerCase());
}

export const HOLD_LOCKS_OUT =
  "This hold locks you out. Only an administrator whom it does not cover, or somebody who can open the database, can restore it.";
