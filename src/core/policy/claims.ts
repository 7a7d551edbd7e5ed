// Turns the claims of a JWT, whose signature is already verified, into a caller, as the Issuer manifests say.

import { groupedBy, memoize } from "../collections.ts";
import { type Json, type JsonObject, ownValue, valueAt } from "../json.ts";
import type { Issuer } from "../manifest/manifest.ts";
import { quoted } from "../text/escape.ts";
import type { Caller, Policy } from "./snapshot.ts";

/** A subject or group must be something that a Grant or a hold can name, and that a text column can store. */
const USABLE_NAME = /^[^\p{C}]{1,256}$/u;
const MAX_GROUPS = 1_000;

interface TokenCaller extends Omit<Caller, "run"> {
  issuer: string;
  /** `OWNER/NAME`, where the Issuer has a `repositoryClaim`. */
  repository: string | undefined;
}

export const withoutTrailingSlash = (url: string): string => url.replace(/\/$/, "");

export function sameIssuerUrl(one: string, other: string): boolean {
  return withoutTrailingSlash(one) === withoutTrailingSlash(other);
}

/** The Issuer that a subject or group such as `corp:ana` would be from. */
export function issuerOfName(name: string): string | undefined {
  return /^([^:]+):/.exec(name)?.[1];
}

const issuersByUrl = memoize(({ issuers }: Policy) =>
  groupedBy(issuers.values(), ({ spec }) => withoutTrailingSlash(spec.url)),
);

/** The Issuers that have this URL, sorted by name. Several may share a provider, each with its own audience. */
export function issuersAt(policy: Policy, url: string): readonly Issuer[] {
  return issuersByUrl(policy).get(withoutTrailingSlash(url)) ?? [];
}

/**
 * The name is tried as one key first, as `https://acme.example/groups` needs, and then as a dotted path, as
 * `realm_access.roles` does.
 */
function claimAt(claims: JsonObject, name: string): Json | undefined {
  return ownValue(claims, name) ?? valueAt(claims, name.split("."));
}

function claimStrings(value: Json | undefined): string[] {
  return [value ?? []].flat().flatMap((item) => (typeof item === "object" ? [] : [String(item)]));
}

function formatClaim(values: string[]): string {
  return values.length === 0 ? "missing" : values.slice(0, 3).map(quoted).join(" and ");
}

function callerUnderIssuer({ metadata, spec }: Issuer, claims: JsonObject): TokenCaller | string {
  for (const [claim, value] of Object.entries(spec.require)) {
    const found = claimStrings(claimAt(claims, claim));
    if (!found.includes(value))
      return `its claim ${quoted(claim)} is ${formatClaim(found)}, not ${quoted(value)}`;
  }
  if (spec.subjectClaim === "email" && claimStrings(claims.email_verified).includes("false")) {
    return "its email address is not verified";
  }
  const stringClaim = (claim: string): string | undefined => {
    const value = claimAt(claims, claim);
    return typeof value === "string" && value !== "" ? value : undefined;
  };
  const subject = stringClaim(spec.subjectClaim);
  const withIssuerPrefix = (name: string): string => `${metadata.name}:${name}`;
  if (subject === undefined || !USABLE_NAME.test(withIssuerPrefix(subject))) {
    return `its claim ${quoted(spec.subjectClaim)} is not a usable name`;
  }
  const repository = spec.repositoryClaim === undefined ? undefined : stringClaim(spec.repositoryClaim);
  if (spec.repositoryClaim !== undefined && repository === undefined) {
    return `it has no claim ${quoted(spec.repositoryClaim)}`;
  }
  const groups = claimStrings(claimAt(claims, spec.groupsClaim))
    .map(withIssuerPrefix)
    .filter((group) => USABLE_NAME.test(group));
  if (groups.length > MAX_GROUPS) return `it has over ${MAX_GROUPS} groups`;
  return {
    subject: withIssuerPrefix(subject),
    groups: [...new Set(groups)].sort(),
    issuer: metadata.name,
    repository,
  };
}

/**
 * Returns the caller that a token with a valid signature identifies, or else a string that says why it identifies
 * nobody. `resource` is the URL that the token was sent to; an MCP client asks for that as its audience. A token
 * that fits two Issuers is refused: otherwise a caller who is refused or held under one name could get in under
 * the other.
 */
export function callerFromClaims(
  policy: Policy,
  claims: JsonObject,
  resource?: string,
): TokenCaller | string {
  const issuers = typeof claims.iss === "string" ? issuersAt(policy, claims.iss) : [];
  if (issuers.length === 0) return "no Issuer has its url";
  const audiences = claimStrings(claims.aud);
  const named = issuers.filter(({ spec }) => audiences.includes(spec.audience));
  const isForResource = resource !== undefined && audiences.includes(resource);
  const [issuer, secondIssuer] = named.length === 0 && isForResource ? signInIssuers(issuers) : named;
  if (secondIssuer !== undefined) return "it could stand for either of two Issuers";
  if (issuer !== undefined) return callerUnderIssuer(issuer, claims);
  const expected = issuers
    .map(({ spec }) => spec.audience)
    .slice(0, 2)
    .concat(resource ?? []);
  return `its audience is ${formatClaim(audiences)}, not ${expected.map(quoted).join(" or ")}`;
}

/**
 * The Issuers that people sign in with: those that have a `clientId` or `scopes`. If there are none, those without
 * a `repositoryClaim`, which marks an Issuer of CI jobs. If there are none of those either, all.
 */
export function signInIssuers(issuers: readonly Issuer[]): readonly Issuer[] {
  const forPeople = issuers.filter(({ spec }) => spec.clientId !== undefined || spec.scopes !== undefined);
  const notForJobs = issuers.filter(({ spec }) => spec.repositoryClaim === undefined);
  return [forPeople, notForJobs].find((some) => some.length > 0) ?? issuers;
}
