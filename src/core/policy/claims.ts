import { type Json, type JsonObject, own, valueAt } from "../json.ts";
import { groupedBy } from "../lists.ts";
import type { Issuer } from "../manifest/manifest.ts";
import { memoize } from "../memoize.ts";
import { quoted } from "../text/inert.ts";
import type { Caller, Policy } from "./snapshot.ts";

/** It must fit a Grant, a hold and a column of text. */
const USABLE = /^[^\p{C}]{1,256}$/u;
const MOST_GROUPS = 1_000;

interface Claimant extends Omit<Caller, "run"> {
  issuer: string;
  /** `OWNER/NAME`, where the Issuer has a `repositoryClaim`. */
  repository: string | undefined;
}

export const plainUrl = (url: string): string => url.replace(/\/$/, "");

export function sameIssuerUrl(one: string, other: string): boolean {
  return plainUrl(one) === plainUrl(other);
}

/** The Issuer that a subject or group such as `corp:ana` would be from. */
export function issuerOfName(name: string): string | undefined {
  return /^([^:]+):/.exec(name)?.[1];
}

const issuersByUrl = memoize(({ issuers }: Policy) =>
  groupedBy(issuers.values(), ({ spec }) => plainUrl(spec.url)),
);

/** By name. Several may share a provider, each with its own audience. */
export function issuersAt(policy: Policy, url: string): readonly Issuer[] {
  return issuersByUrl(policy).get(plainUrl(url)) ?? [];
}

/** A name such as `https://acme.example/groups` is tried whole, then as a path such as `realm_access.roles`. */
function claimAt(claims: JsonObject, name: string): Json | undefined {
  return own(claims, name) ?? valueAt(claims, name.split("."));
}

function textsOf(value: Json | undefined): string[] {
  return [value ?? []].flat().flatMap((item) => (typeof item === "object" ? [] : [String(item)]));
}

function shown(values: string[]): string {
  return values.length === 0 ? "missing" : values.slice(0, 3).map(quoted).join(" and ");
}

function claimantUnder({ metadata, spec }: Issuer, claims: JsonObject): Claimant | string {
  for (const [claim, value] of Object.entries(spec.require)) {
    const found = textsOf(claimAt(claims, claim));
    if (!found.includes(value)) return `its claim ${quoted(claim)} is ${shown(found)}, not ${quoted(value)}`;
  }
  if (spec.subjectClaim === "email" && textsOf(claims.email_verified).includes("false")) {
    return "its email address is not verified";
  }
  const textOf = (claim: string): string | undefined => {
    const value = claimAt(claims, claim);
    return typeof value === "string" && value !== "" ? value : undefined;
  };
  const subject = textOf(spec.subjectClaim);
  const named = (name: string): string => `${metadata.name}:${name}`;
  if (subject === undefined || !USABLE.test(named(subject))) {
    return `its claim ${quoted(spec.subjectClaim)} is not a usable name`;
  }
  const repository = spec.repositoryClaim === undefined ? undefined : textOf(spec.repositoryClaim);
  if (spec.repositoryClaim !== undefined && repository === undefined) {
    return `it has no claim ${quoted(spec.repositoryClaim)}`;
  }
  const groups = textsOf(claimAt(claims, spec.groupsClaim))
    .map(named)
    .filter((group) => USABLE.test(group));
  if (groups.length > MOST_GROUPS) return `it has over ${MOST_GROUPS} groups`;
  return { subject: named(subject), groups: [...new Set(groups)].sort(), issuer: metadata.name, repository };
}

/**
 * Who a token with a good signature stands for, or why it stands for nobody. `resource` is the URL that it was
 * sent to, which an MCP client asks to have as the audience. One Issuer alone judges a token: if several could,
 * what is refused or held under one name would get in under another.
 */
export function claimantOf(policy: Policy, claims: JsonObject, resource?: string): Claimant | string {
  const issuers = typeof claims.iss === "string" ? issuersAt(policy, claims.iss) : [];
  if (issuers.length === 0) return "no Issuer has its url";
  const audiences = textsOf(claims.aud);
  const named = issuers.filter(({ spec }) => audiences.includes(spec.audience));
  const isForResource = resource !== undefined && audiences.includes(resource);
  const [issuer, rival] = named.length === 0 && isForResource ? signInIssuers(issuers) : named;
  if (rival !== undefined) return "it could stand for either of two Issuers";
  if (issuer !== undefined) return claimantUnder(issuer, claims);
  const expected = issuers
    .map(({ spec }) => spec.audience)
    .slice(0, 2)
    .concat(resource ?? []);
  return `its audience is ${shown(audiences)}, not ${expected.map(quoted).join(" or ")}`;
}

/** Those that are set up for people; failing that, those that are not plainly for CI jobs; failing that, all. */
export function signInIssuers(issuers: readonly Issuer[]): readonly Issuer[] {
  const forPeople = issuers.filter(({ spec }) => spec.clientId !== undefined || spec.scopes !== undefined);
  const notForJobs = issuers.filter(({ spec }) => spec.repositoryClaim === undefined);
  return [forPeople, notForJobs].find((some) => some.length > 0) ?? issuers;
}
