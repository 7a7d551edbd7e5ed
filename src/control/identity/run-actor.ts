import type { Queryable } from "../../io/postgres/database.ts";
import { readLineages, runsByHash, type StoredRun } from "../../io/postgres/tables/runs.ts";
import type { Actor } from "./actor.ts";

/** A root run speaks as its dispatcher; a child is its own subject, with no groups. */
export function subjectOf({ id, lineage, dispatcher }: StoredRun): string {
  return lineage.length > 1 ? `run:${id}` : dispatcher;
}

function actorOf(run: StoredRun, all: ReadonlyMap<string, StoredRun>): Actor {
  const { id, lineage, project, task, issuer } = run;
  const parent = all.get(lineage.at(-2) ?? "");
  return {
    subject: subjectOf(run),
    groups: run.groups,
    admin: false,
    keyId: run.keyId ?? undefined,
    issuer: issuer ?? undefined,
    isValidUnder: issuer === null ? undefined : ({ issuers }) => issuers.has(issuer),
    run: {
      id,
      lineage,
      project,
      task,
      repository: run.repository ?? undefined,
      role: run.role ?? "",
      stage: run.stage ?? "",
      campaign: run.campaign ?? undefined,
      parent: parent && actorOf(parent, all),
      freeze: { seq: run.generationSeq, generation: run.generation, commit: run.commit, at: run.frozenAt },
    },
  };
}

export function isLive({ state }: StoredRun): boolean {
  return state === "active" || state === "blocked";
}

/** What these runs called as, by id, whether or not they have ended. */
export async function runActors(db: Queryable, ids: string[]): Promise<Map<string, Actor>> {
  const all = new Map((await readLineages(db, ids)).map((run) => [run.id, run]));
  return new Map([...all].map(([id, run]) => [id, actorOf(run, all)]));
}

/** Who holds each of these run tokens, if its run has not ended. */
export async function runActorsByTokenHash(db: Queryable, hashes: string[]): Promise<(Actor | undefined)[]> {
  const { ids, runs } = await runsByHash(db, hashes);
  const all = new Map(runs.map((run) => [run.id, run]));
  return hashes.map((hash) => {
    const run = all.get(ids.get(hash) ?? "");
    const isWhole = run?.lineage.every((id) => all.has(id));
    return run && isWhole && isLive(run) ? actorOf(run, all) : undefined;
  });
}
