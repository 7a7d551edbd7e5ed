import { randomBytes } from "node:crypto";
import { isFault } from "../../core/fault.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { formatRepositoryUrl } from "../../core/manifest/repository.ts";
import { dispatcherOf } from "../../core/policy/projects.ts";
import type { Database, Queryable } from "../../io/postgres/database.ts";
import { findOrRequestApproval, recordApprovalRequest } from "../../io/postgres/tables/approvals.ts";
import type { Actor } from "../identity/actor.ts";
import { limitPerCaller } from "../identity/limiter.ts";
import { APPROVAL_LIFETIME, type Approval, type ApprovalRequest } from "./format.ts";

const MAX_WAITING = 100;

export type CallToApprove = Omit<ApprovalRequest, "project" | "repository" | "task">;

/**
 * The body of an `approval` event. It has no arguments, because the trail outlasts the request. Only that of a request for
 * access has the optional fields.
 */
export type RequestedApproval = Pick<Approval, "id" | "subject" | "dispatcher" | "run"> &
  Omit<ApprovalRequest, "arguments" | "toolDigest"> & {
    kind?: "access";
    expiresAt?: string;
    access?: { for: string; reason: string; tools: string[] };
  };

export function newApprovalId(): string {
  return randomBytes(8).toString("hex");
}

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
    id: newApprovalId(),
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
  const { arguments: _arguments, toolDigest: _toolDigest, ...about } = request;
  const { id, dispatcher } = wanted;
  const requested: RequestedApproval = { id, subject, dispatcher, run: wanted.run, ...about };
  const findOrRequest = async (tx: Queryable): ReturnType<typeof findOrRequestApproval> => {
    const found = await findOrRequestApproval(tx, wanted);
    if (found?.id === id) await recordApprovalRequest(tx, requested);
    return found;
  };
  try {
    return await limitPerCaller(db, caller, () => db.transaction(findOrRequest));
  } catch (error) {
    if (isFault(error, "overloaded")) return undefined;
    throw error;
  }
}
