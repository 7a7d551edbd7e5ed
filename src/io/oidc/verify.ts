// Verifies a caller's JWT against its issuer's keys.
import { decodeJwt, errors, type JWTVerifyResult, jwtVerify } from "jose";
import type { JsonObject } from "../../core/json.ts";
import { quoted } from "../../core/text/escape.ts";
import type { IssuerKeys, KeySet } from "./keys.ts";

const VERIFY_OPTIONS = {
  algorithms: ["RS", "PS", "ES"]
    .flatMap((kind) => [256, 384, 512].map((bits) => kind + bits))
    .concat("EdDSA", "Ed25519"),
  requiredClaims: ["exp"],
  /**
   * In seconds, for an issuer whose clock is ahead. `verifyJwt` checks the expiry again with no tolerance.
   */
  clockTolerance: 60,
};
/** Matches the `typ` of other JWTs that an issuer signs with the same keys, such as `logout+jwt`. */
const OTHER_JWT_TYPE = /^(?!(application\/)?at\+jwt$).*\+jwt$/i;

export interface VerifiedJwt {
  claims: JsonObject;
  /** Epoch milliseconds. */
  expiresAt: number;
  /** The key set that verified the token. */
  keys: KeySet;
}

const EXPIRED = "it has expired";

/** The token's `iss` claim, unverified. */
export function claimedIssuer(token: string): string | undefined {
  try {
    const { iss } = decodeJwt(token);
    return typeof iss === "string" ? iss : undefined;
  } catch {
    return undefined;
  }
}

/** A token need not have a `kid`. If several keys fit it, each is tried. */
async function verifyWith(token: string, keys: KeySet): Promise<JWTVerifyResult> {
  try {
    return await jwtVerify(token, keys, VERIFY_OPTIONS);
  } catch (error) {
    if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
    for await (const key of error) {
      const result = await jwtVerify(token, key, VERIFY_OPTIONS).catch((failure) => {
        if (!isKeyUnknown(failure)) throw failure;
      });
      if (result) return result;
    }
    throw new errors.JWSSignatureVerificationFailed();
  }
}

function isKeyUnknown(error: unknown): boolean {
  return error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWSSignatureVerificationFailed;
}

function describeJwtError(error: unknown): string {
  if (isKeyUnknown(error)) return "none of its issuer's keys has signed it";
  if (error instanceof errors.JOSEAlgNotAllowed) return "it is not signed with an RSA, ECDSA or EdDSA key";
  if (error instanceof errors.JWTExpired) return EXPIRED;
  if (!(error instanceof errors.JWTClaimValidationFailed)) return "it is malformed, or its key is too weak";
  if (error.reason === "missing") return `it has no claim ${quoted(error.claim)}`;
  return error.reason === "invalid"
    ? `its claim ${quoted(error.claim)} is not a number`
    : "it is not valid yet";
}

/**
 * Checks the signature and the time claims. Returns a string if the token is invalid: the reason, which never
 * quotes the token.
 */
export async function verifyJwt(token: string, issuerKeys: IssuerKeys): Promise<VerifiedJwt | string> {
  let keys = await issuerKeys.current();
  if (keys === undefined) return "its issuer's keys could not be fetched";
  try {
    const { payload, protectedHeader } = await verifyWith(token, keys).catch(async (error) => {
      const refetched = isKeyUnknown(error) ? await issuerKeys.refetch() : undefined;
      if (refetched === undefined || refetched === keys) throw error;
      keys = refetched;
      return verifyWith(token, refetched);
    });
    if (OTHER_JWT_TYPE.test(protectedHeader.typ ?? "")) return "it is not an access token or an ID token";
    if (payload.cnf !== undefined)
      return "it is bound to a key of its holder, and only bearer tokens are taken";
    const expiresAt = Number(payload.exp) * 1000;
    return Date.now() < expiresAt ? { claims: payload as JsonObject, expiresAt, keys } : EXPIRED;
  } catch (error) {
    return describeJwtError(error);
  }
}
