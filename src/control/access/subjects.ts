// Who a subject is, when a question names it and there is no token: its API keys, or the groups that it was seen with.
import { groupedBy } from "../../core/collections.ts";
import { issuerOfName } from "../../core/policy/claims.ts";
import type { Policy } from "../../core/policy/snapshot.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { readKeys, type StoredKey } from "../../io/postgres/tables/keys.ts";
import { readSeenGroups, type SeenGroups } from "../../io/postgres/tables/seen-groups.ts";
import type { Settings } from "../../io/settings.ts";
import { type Actor, issuerActor, keyActor, localAdmin } from "../identity/actor.ts";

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

/** The record of one subject, or of every subject that has had a key or has been seen. */
export async function readSubjectRecords(db: Queryable, only?: string): Promise<Map<string, SubjectRecord>> {
  const keys = groupedBy((await readKeys(db, only)).reverse(), ({ subject }) => subject);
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
export function spansAt({ seen }: SubjectRecord, when: When): SeenGroups[] {
  if (when === "now") return seen.slice(0, 1);
  const begun = seen.filter(({ firstSeen }) => Date.parse(firstSeen) <= when);
  const underWay = begun.filter(({ lastSeen }) => when < Date.parse(lastSeen));
  return underWay.length > 0 ? underWay : begun.slice(0, 1);
}

/** The local administrator needs no token. No Issuer can have its prefix as a name. */
export const isLocal = (subject: string): boolean =>
  issuerOfName(subject) === issuerOfName(localAdmin().subject);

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
