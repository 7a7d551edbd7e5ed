// The rules of secret rotation: when a new credential version is stored, and when calls switch to it.

import { computeToolStatuses, type Observation } from "../../core/catalog/observation.ts";
import type { ConnectorAuth, Review } from "../../core/manifest/manifest.ts";
import { describeSecret, usesLogin } from "../../core/manifest/secret.ts";
import type { CredentialProblem } from "../../core/status/format.ts";
import type { CredentialVersion } from "../../io/postgres/tables/credentials.ts";
import type { CredentialHistory } from "../state/connection.ts";

export type SecretAuth = Exclude<ConnectorAuth, { type: "none" }>;

/** What to do about the secret that is at its source now. */
export interface RotationStep {
  /** Store it as a new credential version. */
  store: boolean;
  /** A version to delete: no call has used it, and the source no longer has its secret. */
  discard?: CredentialVersion | undefined;
  finding?: CredentialProblem;
}

function describeSource({ secret }: SecretAuth): string {
  return secret ? describeSecret(secret) : "the OAuth client";
}

function secretChanged(auth: SecretAuth): CredentialProblem {
  return {
    code: "secret_changed",
    message: `The secret (${describeSource(auth)}) is no longer the one stored as revision "${auth.revision}".`,
    hint:
      auth.rotation === "follow"
        ? "It takes over once a discovery with it confirms every reviewed tool."
        : "To use it, change auth.revision in the Connector, and refresh the Review.",
  };
}

function labelReverted(auth: SecretAuth, active: CredentialVersion): CredentialProblem {
  return {
    code: "label_reverted",
    message: `The Connector names revision "${auth.revision}" again, but calls keep the newer "${active.label}".`,
    hint: `Set auth.revision to "${active.label}", or to a new label to store the secret afresh.`,
  };
}

function secretUnchanged(auth: SecretAuth, previous: CredentialVersion): CredentialProblem {
  return {
    code: "secret_unchanged",
    message: `Revision "${auth.revision}" waits: its secret is still that of revision "${previous.label}".`,
    hint: `Put the new secret in place (${describeSource(auth)}).`,
  };
}

/**
 * Decides what to do about the secret at its source. `matchesSource` says whether a stored version has the same
 * bytes.
 */
export function planRotation(
  auth: SecretAuth,
  history: CredentialHistory,
  matchesSource: (version: CredentialVersion) => boolean,
): RotationStep {
  const { versions, active, candidate } = history;
  const follows = auth.rotation === "follow";

  if (active?.label === auth.revision) {
    if (matchesSource(active)) return { store: false, discard: candidate };
    if (follows && candidate && matchesSource(candidate))
      return { store: false, finding: secretChanged(auth) };
    return { store: follows, discard: candidate, finding: secretChanged(auth) };
  }
  if (candidate && matchesSource(candidate)) return { store: false };
  if (candidate?.verifiedAt && !follows) return { store: false, finding: secretChanged(auth) };
  if (active && versions.some(({ label, activatedAt }) => label === auth.revision && activatedAt !== null)) {
    return { store: false, finding: labelReverted(auth, active) };
  }
  const previous =
    active ?? versions.findLast(({ label, verifiedAt }) => verifiedAt && label !== auth.revision);
  // A new label with the old secret is a mistake, except for logins: each label has its own login, so the OAuth
  // client may well stay the same.
  if (previous && !usesLogin(auth) && matchesSource(previous))
    return { store: false, discard: candidate, finding: secretUnchanged(auth, previous) };
  return { store: true, discard: candidate };
}

/** Whether calls switch to `candidate`, after a successful discovery with it. */
export function shouldActivate(
  candidate: CredentialVersion,
  active: CredentialVersion | undefined,
  review: Review | undefined,
  observation: Observation,
): boolean {
  if (review?.spec.credentialRevision !== candidate.label) return false;
  // With a new label, a person has reviewed the tools that this credential sees. With the same label nobody has, so
  // every reviewed tool must still match.
  if (active?.label !== candidate.label) return true;
  const toolStatuses = [...computeToolStatuses(review, observation).values()];
  return toolStatuses.every((status) => status === "confirmed" || status === "compatible");
}
