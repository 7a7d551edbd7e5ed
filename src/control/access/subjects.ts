// Who a subject is, when a question names it and there is no token: its API keys, or the groups that it was seen with.
import { groupedBy } from "../../core/collections.ts";
import { issuerOfName } from "../../core/policy/claims.ts";
import type { Policy } from "../../core/policy/snapshot.ts";
import { escapeLine, quoted } from "../../core/text/escape.ts";
import { truncatedList } from "../../core/text/format.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { readKeysOfSubjects, type StoredKey } from "../../io/postgres/tables/keys.ts";
import { readSeenGroups, type SeenGroups } from "../../io/postgres/tables/seen-groups.ts";
import type { Settings } from "../../io/settings.ts";
import { type Actor, issuerActor, keyActor, localAdmin } from "../identity/actor.ts";
import type { Caveat } from "./format.ts";

export interface SubjectRecord {
  subject: string;
  /** Past and present, newest first. */
  keys: StoredKey[];
  /** The one that was seen last comes first. */
  seen: SeenGroups[];
}

/** Epoch milliseconds, or "now", which goes by the database's clock as a call does. */
export type When = number | "now";

export type SubjectActor = Actor & { seenAt?: string | undefined };

const MAX_NAMED_GROUPS = 12;
/** A token that was seen this long before another may well be in use still. */
const USUAL_TOKEN_LIFETIME = 3_600_000;

/** The record of one subject, or of every subject that has had a key or has been seen. */
export async function readSubjectRecords(db: Queryable, only?: string): Promise<Map<string, SubjectRecord>> {
  const keys = groupedBy(await readKeysOfSubjects(db, only), ({ subject }) => subject);
  const seen = groupedBy(await readSeenGroups(db, only), ({ subject }) => subject);
  return new Map(
    [...keys.keys(), ...seen.keys()].map((subject) => [
      subject,
      { subject, keys: keys.get(subject) ?? [], seen: seen.get(subject) ?? [] },
    ]),
  );
}

export const emptyRecord = (subject: string): SubjectRecord => ({ subject, keys: [], seen: [] });

export async function readSubjectRecord(db: Queryable, subject: string): Promise<SubjectRecord> {
  return (await readSubjectRecords(db, subject)).get(subject) ?? emptyRecord(subject);
}

function validKeys({ keys }: SubjectRecord, when: When): StoredKey[] {
  return keys.filter(({ state, createdAt, expiresAt, revokedAt }) =>
    when === "now"
      ? state === "active"
      : Date.parse(createdAt) <= when &&
        when < Math.min(Date.parse(expiresAt), Date.parse(revokedAt ?? expiresAt)),
  );
}

/** The spans that were under way at that time, or else the one that was seen last before it. */
function spansAt({ seen }: SubjectRecord, when: When): SeenGroups[] {
  if (when === "now") return seen.slice(0, 1);
  const begun = seen.filter(({ firstSeen }) => Date.parse(firstSeen) <= when);
  const underWay = begun.filter(({ lastSeen }) => when < Date.parse(lastSeen));
  return underWay.length > 0 ? underWay : begun.slice(0, 1);
}

/** The local administrator needs no token. No Issuer can have its prefix as a name. */
const isLocal = (subject: string): boolean => issuerOfName(subject) === issuerOfName(localAdmin().subject);

/**
 * The actors that the subject's keys or tokens gave at that time, built as the authenticator builds them. There is none if
 * it could not have authenticated. An Issuer's subject that had not been seen is taken to be in no group.
 */
export function actorsOfSubject(
  settings: Settings,
  { issuers }: Pick<Policy, "issuers">,
  record: SubjectRecord,
  when: When,
): SubjectActor[] {
  const { subject } = record;
  const issuer = issuerOfName(subject);
  if (issuer === undefined) return validKeys(record, when).map((key) => keyActor(settings, key));
  if (isLocal(subject)) return [{ ...localAdmin(), subject }];
  if (!issuers.has(issuer)) return [];
  const spans = spansAt(record, when);
  if (spans.length === 0) return [issuerActor(settings, { subject, groups: [], issuer })];
  return spans.map(({ groups, lastSeen }) => ({
    ...issuerActor(settings, { subject, groups, issuer }),
    seenAt: lastSeen,
  }));
}

export function describeKeyEnd({ id, revokedAt, expiresAt, state }: StoredKey): string {
  return `The key ${id} ${state === "revoked" ? `was revoked at ${revokedAt}` : `expired at ${expiresAt}`}.`;
}

/** Why `actorsOfSubject` has given none. */
export function whyNoActor({ subject, keys: [newest] }: SubjectRecord, when: When): string {
  const issuer = issuerOfName(subject);
  if (issuer !== undefined)
    return `No Issuer ${quoted(issuer)} ${when === "now" ? "is" : "was"} applied, so no token stands for ${quoted(subject)}.`;
  if (newest === undefined)
    return `${quoted(subject)} has never had a key. A person's subject begins with their Issuer's name and a colon.`;
  return when === "now"
    ? `${quoted(subject)} has no valid key. ${describeKeyEnd(newest)}`
    : `${quoted(subject)} had no valid key at that time.`;
}

const describeGroups = (groups: readonly string[]): string =>
  groups.length === 0 ? "no groups" : `the groups ${escapeLine(truncatedList(groups, MAX_NAMED_GROUPS))}`;

/** Which groups an answer about an Issuer's subject goes by, and when they were seen. */
export function groupCaveats(record: SubjectRecord, when: When): Caveat[] {
  const { subject, seen } = record;
  if (issuerOfName(subject) === undefined || isLocal(subject)) return [];
  const spans = spansAt(record, when);
  const messages = spans.map(({ groups, firstSeen, lastSeen }) =>
    when === "now" || Date.parse(lastSeen) <= when
      ? `${quoted(subject)} was last seen at ${lastSeen}, with ${describeGroups(groups)}. The identity provider may have changed them since.`
      : `${quoted(subject)} was seen from ${firstSeen} to ${lastSeen} with ${describeGroups(groups)}.`,
  );
  const [last, previous] = seen;
  if (
    when === "now" &&
    last &&
    previous &&
    Date.parse(last.lastSeen) - Date.parse(previous.lastSeen) < USUAL_TOKEN_LIFETIME
  )
    messages.push(
      `A token that was seen at ${previous.lastSeen} had ${describeGroups(previous.groups)}, and may still be in use.`,
    );
  if (spans.length === 0)
    messages.push(
      `There is no record of ${quoted(subject)}${when === "now" ? "" : " by that time"}, so its groups are unknown and are taken to be none. Check the name, or give the groups.`,
    );
  return messages.map((message) => ({ about: "groups", message }));
}

/** What an answer about a subject over a period goes by. */
export function periodCaveats(record: SubjectRecord): Caveat[] {
  const { subject, keys, seen } = record;
  if (isLocal(subject)) return [];
  if (issuerOfName(subject) === undefined) {
    const message =
      keys.length === 0
        ? whyNoActor(record, "now")
        : `Only the times at which ${quoted(subject)} had a valid key count.`;
    return [{ about: "keys", message }];
  }
  const [first] = seen.map(({ firstSeen }) => firstSeen).sort();
  if (first === undefined) return groupCaveats(record, "now");
  const message = `The groups of ${quoted(subject)} are those last seen at each moment. Before ${first} they are unknown, and are taken to be none.`;
  return [{ about: "groups", message }];
}
