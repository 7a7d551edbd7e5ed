// What the controller remembers of the forge. No decision on access depends on it.
import type { ForgeStatus } from "../../../core/status/forge-format.ts";
import type { Problem } from "../../../core/status/format.ts";
import type { CommitStatus } from "../../forge/forge.ts";
import type { Queryable } from "../database.ts";
import { fromJsonColumn, onlyRow, toJsonColumn } from "./rows.ts";

export type PullRequestRow = ForgeStatus["pullRequests"][number] & {
  number: number;
  /** Of the Review that a refresh proposes. */
  digest: string | null;
};

export function readPullRequests(db: Queryable): Promise<PullRequestRow[]> {
  return db.query(
    "select branch, number, url, title, state, review, digest from pull_requests order by number",
  );
}

export async function hasPullRequest(db: Queryable, branch: string, number?: number): Promise<boolean> {
  const sql = "select branch from pull_requests where branch = $1 and number = coalesce($2, number)";
  return (await db.query(sql, [branch, number ?? null])).length > 0;
}

export async function saveOpenPullRequest(db: Queryable, row: Omit<PullRequestRow, "state">): Promise<void> {
  await db.query(
    `insert into pull_requests (branch, number, url, title, state, review, digest)
     values ($1, $2, $3, $4, 'open', $5, $6)
     on conflict (branch) do update set number = $2, url = $3, title = $4, state = 'open', review = $5, digest = $6`,
    [row.branch, row.number, row.url, row.title, row.review, row.digest],
  );
}

export async function markPullRequestClosed(
  db: Queryable,
  { branch, number }: PullRequestRow,
): Promise<void> {
  await db.query("update pull_requests set state = 'closed' where branch = $1 and number = $2", [
    branch,
    number,
  ]);
}

export async function deletePullRequest(db: Queryable, branch: string): Promise<void> {
  await db.query("delete from pull_requests where branch = $1", [branch]);
}

export async function queueStatus(
  db: Queryable,
  { revision, state, description }: CommitStatus,
): Promise<void> {
  await db.query(
    `insert into pending_statuses (revision, state, description) values ($1, $2, $3)
     on conflict (revision) do update set state = $2, description = $3, at = excluded.at`,
    [revision, state, description],
  );
}

/** The newest status that waits. One that has waited for three days is given up: its commit may be gone. */
export async function nextPendingStatus(db: Queryable): Promise<CommitStatus | undefined> {
  await db.query("delete from pending_statuses where at < now() - interval '3 days'");
  const sql = "select revision, state, description from pending_statuses order by at desc limit 1";
  return (await db.query<CommitStatus>(sql))[0];
}

/** A status that has replaced this one meanwhile stays. */
export async function deletePendingStatus(db: Queryable, status: CommitStatus): Promise<void> {
  await db.query("delete from pending_statuses where (revision, state, description) = ($1, $2, $3)", [
    status.revision,
    status.state,
    status.description,
  ]);
}

export async function reportForgeProblems(db: Queryable, problems: Problem[]): Promise<void> {
  await db.query("update sync set forge_problems = $1 where forge_problems is distinct from $1", [
    toJsonColumn(problems),
  ]);
}

export async function readForgeProblems(db: Queryable): Promise<Problem[]> {
  const rows = await db.query<{ problems: string | null }>("select forge_problems as problems from sync");
  return fromJsonColumn(onlyRow(rows, "sync").problems) ?? [];
}

/** A closed pull request is shown only if it leaves a Review out of date. */
export async function readForgeStatus(db: Queryable): Promise<ForgeStatus> {
  const pullRequests = (await readPullRequests(db))
    .filter(({ state, review }) => state === "open" || review !== null)
    .map(({ number: _number, digest: _digest, ...shown }) => shown);
  return { pullRequests, problems: await readForgeProblems(db) };
}

/** For a controller that has no forge. */
export async function forgetForge(db: Queryable): Promise<void> {
  await db.query("delete from pull_requests");
  await db.query("delete from pending_statuses");
  await reportForgeProblems(db, []);
}
