// The caller that `explain` is asked about, built by the code that builds the caller of a call.
import { Fault, isFault } from "../../../core/fault.ts";
import { assumedCaller } from "../../../core/policy/assumed.ts";
import { issuerOfName } from "../../../core/policy/claims.ts";
import type { Obstacle } from "../../../core/policy/explain.ts";
import type { Policy } from "../../../core/policy/snapshot.ts";
import { quoted } from "../../../core/text/escape.ts";
import { readKey, type StoredKey } from "../../../io/postgres/tables/keys.ts";
import { readRun } from "../../../io/postgres/tables/runs.ts";
import type { Receipt } from "../../audit/receipt-format.ts";
import type { Control } from "../../control.ts";
import { type Actor, issuerActor, keyActor } from "../../identity/actor.ts";
import { isRunLive, runActors } from "../../identity/run-actor.ts";
import { assertRole, dispatcherMandate, repositoryFor } from "../../runs/scope.ts";
import type { LiveState } from "../../state/live.ts";
import { assertRunHasProject, type CallerQuery, invalidRunQuery } from "../caller-query.ts";
import type { Caveat } from "../format.ts";
import { describeKeyEnd, tokenCaveats, whyNoActor } from "../subject-caveats.ts";
import { actorsOfSubject, readSubjectRecord, type SubjectActor } from "../subjects.ts";

export type ExplainedCallerQuery = CallerQuery & { key?: string; run?: string };

export interface ExplainedCaller {
  actor: SubjectActor;
  /** Set if the caller would be turned away before any tool is looked at. */
  obstacle?: Obstacle | undefined;
  caveats: Caveat[];
}

/** Each key has an answer of its own, which takes a query. */
const MAX_KEYS = 20;

const unauthorized = (message: string): Obstacle => ({ code: "unauthorized", message });

function keyCaller({ settings }: Control, key: StoredKey): ExplainedCaller {
  const obstacle = key.state === "active" ? undefined : unauthorized(describeKeyEnd(key));
  return { actor: keyActor(settings, key), obstacle, caveats: [] };
}

async function findKeyCaller(control: Control, id: string): Promise<ExplainedCaller> {
  const key = await readKey(control.db, id);
  if (key) return keyCaller(control, key);
  throw new Fault("not_found", `There is no key ${quoted(id)}.`, "`toolgrant key list` shows the ids.");
}

async function findRunCaller({ db }: Control, { policy }: LiveState, id: string): Promise<ExplainedCaller> {
  const [run, actor] = [await readRun(db, id), (await runActors(db, [id])).get(id)];
  if (run === undefined || actor === undefined)
    throw new Fault("not_found", `There is no run ${quoted(id)}.`, "`toolgrant run list` shows the ids.");
  const ended = !isRunLive(run)
    ? `The run has ended: ${run.state === "revoked" ? "the key that started it was revoked" : `it has ${run.state}`}.`
    : actor.isValidUnder?.(policy) === false &&
      `The Issuer "${run.issuer}", whose token started the run, is gone.`;
  return { actor, obstacle: ended ? unauthorized(ended) : undefined, caveats: [] };
}

function describedCaller(
  { settings }: Control,
  subject: string,
  groups: readonly string[],
  message: string,
): ExplainedCaller {
  const actor = issuerActor(settings, {
    subject,
    groups,
    issuer: issuerOfName(subject || (groups[0] ?? "")),
  });
  return { actor, caveats: [{ about: "caller", message }] };
}

/** One caller for each valid key of the subject, or one with the groups that it was last seen with. */
async function findSubjectCallers(
  control: Control,
  state: LiveState,
  subject: string,
): Promise<ExplainedCaller[]> {
  if (issuerOfName(subject) === "run")
    return [await findRunCaller(control, state, subject.slice("run:".length))];
  const record = await readSubjectRecord(control.db, subject);
  const actors = actorsOfSubject(control.settings, state.policy, record, "now");
  const caveats = tokenCaveats(state.policy, record, "now");
  if (actors.length > MAX_KEYS) {
    const message = `Only the newest ${MAX_KEYS} of its ${actors.length} valid keys were tried. Name a key to try another.`;
    caveats.push({ about: "keys", message });
  }
  if (actors.length > 0) return actors.slice(0, MAX_KEYS).map((actor) => ({ actor, caveats }));

  const [newest] = record.keys;
  const reason = whyNoActor(record, "now");
  if (newest) return [{ ...keyCaller(control, newest), obstacle: unauthorized(reason) }];
  const stranger = describedCaller(
    control,
    subject,
    [],
    `${reason} This is the answer for a caller of that name in no group.`,
  );
  return [
    record.seen.length > 0
      ? { actor: stranger.actor, obstacle: unauthorized(reason), caveats: [] }
      : stranger,
  ];
}

/** Why the dispatcher could not start such a run, by the checks that starting one makes. */
function startObstacle(policy: Policy, dispatcher: Actor, name: string, role: string): Obstacle | undefined {
  try {
    const { project, mandate } = dispatcherMandate(policy, name, dispatcher);
    assertRole(project, role, mandate);
    return undefined;
  } catch (error) {
    if (!isFault(error, "forbidden")) throw error;
    return {
      code: error.code,
      message: `${quoted(dispatcher.subject)} may not start a run as ${quoted(role)}. ${error.hint}`,
    };
  }
}

/** The run that this caller would have if it started one now. */
function asNewRun(
  { policy, head, generation }: LiveState,
  dispatcher: ExplainedCaller,
  query: CallerQuery & { project: string },
): ExplainedCaller {
  const { project: name, role, stage } = query;
  if (role === undefined) throw invalidRunQuery("A run needs a role.");
  const described = assumedCaller(policy, query);
  if ("mistake" in described) throw invalidRunQuery(described.mistake);
  const project = policy.projects.get(name);
  const caveats = [...dispatcher.caveats];
  let repository = described.run?.repository;
  try {
    repository ??= project && repositoryFor(project, undefined, { roles: [role] });
  } catch (error) {
    if (!isFault(error, "invalid_input")) throw error;
    const message =
      "The Project has several repositories and none was given, so no Grant or rule that names one applies.";
    caveats.push({ about: "run", message });
  }
  if (
    stage === undefined &&
    policy.grants.some(({ grant: { spec } }) => spec.to.project === name && spec.to.stages)
  )
    caveats.push({ about: "run", message: "No stage was given, so no Grant that names stages applies." });

  const { actor } = dispatcher;
  const freeze = {
    seq: head.seq,
    generation: generation?.id ?? "",
    commit: generation?.revision ?? null,
    at: new Date().toISOString(),
  };
  const run = {
    id: "",
    lineage: [],
    project: name,
    repository,
    role,
    stage: stage ?? "",
    task: null,
    freeze,
  };
  const obstacle =
    dispatcher.obstacle ?? (actor.subject === "" ? undefined : startObstacle(policy, actor, name, role));
  return { actor: { ...actor, admin: false, run }, obstacle, caveats };
}

/** Everybody whom the query may mean. There are several only for a subject with several valid keys. */
export async function findExplainedCallers(
  control: Control,
  state: LiveState,
  query: ExplainedCallerQuery,
): Promise<ExplainedCaller[]> {
  const { key, run, subject, groups, project } = query;
  assertRunHasProject(query);
  if ([key, run, subject ?? groups].filter((one) => one !== undefined).length > 1 || (run && project)) {
    const hint = "Give a run, a key, or a subject and perhaps its groups.";
    throw new Fault("invalid_input", "The caller is named in more than one way.", hint);
  }
  if (run !== undefined) return [await findRunCaller(control, state, run)];
  const asDescribed = `This is the answer for a caller who is only as described${subject === undefined ? ", with no subject" : ""}. No real key or token was looked at.`;
  const callers =
    key !== undefined
      ? [await findKeyCaller(control, key)]
      : subject !== undefined && groups === undefined
        ? await findSubjectCallers(control, state, subject)
        : [describedCaller(control, subject ?? "", groups ?? [], asDescribed)];
  return project === undefined
    ? callers
    : callers.map((caller) => asNewRun(state, caller, { ...query, project }));
}

/** Whoever made a recorded call, as they are now. */
export async function findReceiptCaller(
  control: Control,
  state: LiveState,
  { run, keyId, subject, groups }: Receipt,
): Promise<ExplainedCaller[]> {
  if (run !== null) return [await findRunCaller(control, state, run)];
  if (keyId !== null) return [await findKeyCaller(control, keyId)];
  const callers = await findSubjectCallers(control, state, subject);
  const isUnseen = callers.some(({ actor }) => actor.issuer !== undefined && actor.seenAt === undefined);
  if (!isUnseen || groups.length === 0) return callers;
  const message = "The caller's groups are those that the receipt kept. They may have changed since.";
  return callers.map(({ obstacle }) => ({ ...describedCaller(control, subject, groups, message), obstacle }));
}
