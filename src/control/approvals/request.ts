import { randomBytes } from "node:crypto";
import { isFault } from "../../core/fault.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { formatRepositoryUrl } from "../../core/manifest/repository.ts";
import { dispatcherOf } from "../../core/policy/projects.ts";
import type { Database } from "../../io/postgres/database.ts";
import { findOrRequestApproval } from "../../io/postgres/tables/approvals.ts";
import type { Actor } from "../identity/actor.ts";
import { limitPerCaller } from "../identity/limiter.ts";
import { APPROVAL_LIFETIME, type ApprovalRequest } from "./format.ts";

const MAX_WAITING = 100;

export type CallToApprove = Omit<ApprovalRequest, "project" | "repository" | "task">;

/**
 * Returns the unspent request for this exact call, and creates one if there is none. Returns undefined if the
 * dispatcher has too many requests waiting.
 */
export async function requestApproval(
  db: Database,
  caller: Actor,
  binding: string,
  call: CallToApprove,
): ReturnType<typeof findOrRequestApproval> {
  const { subject, run } = caller;
  const repository = run?.repository ? formatRepositoryUrl(run.repository) : null;
  const request: ApprovalRequest = {
    ...call,
    project: run?.project ?? null,
    repository,
    task: run?.task ?? null,
  };
  const wanted = {
    id: randomBytes(8).toString("hex"),
    binding,
    subject,
    dispatcher: dispatcherOf(caller),
    run: run?.id ?? null,
    keyId: caller.keyId ?? null,
    request: stringifyJson(request),
    approvers: call.by.flat(),
    lifetime: APPROVAL_LIFETIME,
    maxWaiting: MAX_WAITING,
  };
  try {
    return await limitPerCaller(db, caller, () => db.transaction((tx) => findOrRequestApproval(tx, wanted)));
  } catch (error) {
    if (isFault(error, "overloaded")) return undefined;
    throw error;
  }
}
