import { type Observation, standingsOf } from "../../core/catalog/observation.ts";
import type { Auth, Review } from "../../core/manifest/manifest.ts";
import { describeSecret, usesLogin } from "../../core/manifest/secret.ts";
import type { CredentialFinding } from "../../core/status/format.ts";
import type { Revision } from "../../io/postgres/tables/credentials.ts";
import type { Lineage } from "../state/connection.ts";

export type SecretAuth = Exclude<Auth, { type: "none" }>;

/** What to do about the secret that is at its source now. */
export interface Rotation {
  /** Copy it into a new revision. */
  store: boolean;
  /** A revision that no call has used, and that the source no longer holds. */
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

/** `atSource` tells whether a revision holds the same bytes as the source. */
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
  // Each label has a login of its own, so there the client may well stay the same.
  if (previous && !usesLogin(auth) && atSource(previous))
    return { store: false, discard: candidate, finding: unchanged(auth, previous) };
  return { store: true, discard: candidate };
}

/** After a discovery with `candidate`: do calls move to it? */
export function takesOver(
  candidate: Revision,
  active: Revision | undefined,
  review: Review | undefined,
  observation: Observation,
): boolean {
  if (review?.spec.credentialRevision !== candidate.label) return false;
  // Under a new label a person has reviewed what it sees. Under the same one, nobody has.
  if (active?.label !== candidate.label) return true;
  const standings = [...standingsOf(review, observation).values()];
  return standings.every((standing) => standing === "confirmed" || standing === "compatible");
}
