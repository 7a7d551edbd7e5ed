// The rules of secret rotation: when a new credential version is stored, and when calls switch to it.

import { type Observation, standingsOf } from "../../core/catalog/observation.ts";
import type { Auth, Review } from "../../core/manifest/manifest.ts";
import { describeSecret, usesLogin } from "../../core/manifest/secret.ts";
import type { CredentialFinding } from "../../core/status/format.ts";
import type { Revision } from "../../io/postgres/tables/credentials.ts";
import type { Lineage } from "../state/connection.ts";

export type SecretAuth = Exclude<Auth, { type: "none" }>;

/** What to do about the secret that is at its source now. */
export interface Rotation {
  /** Store it as a new credential version. */
  store: boolean;
  /** A version to delete: no call has used it, and the source no longer has its secret. */
  discard?: Revision | undefined;
  finding?: CredentialFinding;
}

function placeOf({ secret }: SecretAuth): string {
  return secret ? describeSecret(secret) : "the OAuth client";
}

function changed(auth: SecretAuth): CredentialFinding {
  return {
    code: "secret_changed",
    message: `The secret (${placeOf(auth)}) is no longer the one stored as revision "${auth.revision}".`,
    hint:
      auth.rotation === "follow"
        ? "It takes over once a discovery with it confirms every reviewed tool."
        : "To use it, change auth.revision in the Connector, and refresh the Review.",
  };
}

function reverted(auth: SecretAuth, active: Revision): CredentialFinding {
  return {
    code: "label_reverted",
    message: `The Connector names revision "${auth.revision}" again, but calls keep the newer "${active.label}".`,
    hint: `Set auth.revision to "${active.label}", or to a new label to store the secret afresh.`,
  };
}

function unchanged(auth: SecretAuth, previous: Revision): CredentialFinding {
  return {
    code: "secret_unchanged",
    message: `Revision "${auth.revision}" waits: its secret is still that of revision "${previous.label}".`,
    hint: `Put the new secret in place (${placeOf(auth)}).`,
  };
}

/**
 * Decides what to do about the secret at its source. `matchesSource` says whether a stored version has the same
 * bytes.
 */
export function rotationFor(
  auth: SecretAuth,
  lineage: Lineage,
  atSource: (revision: Revision) => boolean,
): Rotation {
  const { revisions, active, candidate } = lineage;
  const follows = auth.rotation === "follow";

  if (active?.label === auth.revision) {
    if (atSource(active)) return { store: false, discard: candidate };
    if (follows && candidate && atSource(candidate)) return { store: false, finding: changed(auth) };
    return { store: follows, discard: candidate, finding: changed(auth) };
  }
  if (candidate && atSource(candidate)) return { store: false };
  if (candidate?.verifiedAt && !follows) return { store: false, finding: changed(auth) };
  if (active && revisions.some(({ label, activatedAt }) => label === auth.revision && activatedAt !== null)) {
    return { store: false, finding: reverted(auth, active) };
  }
  const previous =
    active ?? revisions.findLast(({ label, verifiedAt }) => verifiedAt && label !== auth.revision);
  // A new label with the old secret is a mistake, except for logins: each label has its own login, so the OAuth
  // client may well stay the same.
  if (previous && !usesLogin(auth) && atSource(previous))
    return { store: false, discard: candidate, finding: unchanged(auth, previous) };
  return { store: true, discard: candidate };
}

/** Whether calls switch to `candidate`, after a successful discovery with it. */
export function takesOver(
  candidate: Revision,
  active: Revision | undefined,
  review: Review | undefined,
  observation: Observation,
): boolean {
  if (review?.spec.credentialRevision !== candidate.label) return false;
  // With a new label, a person has reviewed the tools that this credential sees. With the same label nobody has, so
  // every reviewed tool must still match.
  if (active?.label !== candidate.label) return true;
  const standings = [...standingsOf(review, observation).values()];
  return standings.every((standing) => standing === "confirmed" || standing === "compatible");
}
