import type { SealedValue } from "../../io/postgres/tables/sealed.ts";
import { revisionContext } from "./check.ts";
import { tokensContext } from "./oauth/stored.ts";

/** What the keyring must be told to open a stored value of either table. */
export function sealContext(value: SealedValue): string {
  return value.table === "credentials" ? revisionContext(value) : tokensContext(value.id);
}
