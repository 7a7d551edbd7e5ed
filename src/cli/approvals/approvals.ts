import type { Approval } from "../../control/approvals/format.ts";
import type { InputOf } from "../../control/operations/list.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { Cli } from "../context.ts";
import { factLines, noteNextPage, shortTime } from "../views.ts";

/** The arguments are shown in full, since they are what the person approves. */
function approvalText(approval: Approval): string {
  const { id, state, connector, tool, effect, subject, dispatcher, run, repository, task, decidedBy } =
    approval;
  const facts = factLines({
    caller: subject === dispatcher ? subject : `${subject}, started by ${dispatcher}`,
    run: run && [run, repository, task].filter(Boolean).join(", "),
    key: approval.keyId,
    arguments: stringifyJson(approval.arguments),
    approvers: approval.by.map((list) => list.join(" or ")).join("; and "),
    stopped: approval.obstacle,
    asked: shortTime(approval.requestedAt),
    expires: state === "pending" || state === "approved" ? shortTime(approval.expiresAt) : null,
    decided: decidedBy && [decidedBy, approval.reason].filter(Boolean).join(": "),
    call: approval.invocationId,
  });
  return [escapeLine(`${id}  ${state}  ${connector}.${tool} (${effect})`), ...facts].join("\n");
}

export async function approvalsListCommand(
  cli: Cli,
  { state, ...range }: Omit<InputOf<"approvals_list">, "state"> & { state: Approval["state"] | "all" },
): Promise<void> {
  const filter = { state: state === "all" || range.id ? undefined : state, ...range };
  const page = await (await cli.client()).call("approvals_list", filter);
  const none = filter.state === "pending" ? "No call is waiting for approval." : "No approvals match.";
  cli.print(page, ({ approvals }) => approvals.map(approvalText).join("\n\n") || none);
  noteNextPage(cli, page.next, "approvals");
}

export async function approvalsApproveCommand(
  cli: Cli,
  id: string,
  { reason }: { reason?: string },
): Promise<void> {
  cli.print(await (await cli.client()).call("approvals_approve", { id, reason }), approvalText);
  if (!cli.json) cli.note("The caller may now repeat the call, once.");
}

export async function approvalsRejectCommand(
  cli: Cli,
  id: string,
  { reason }: { reason?: string },
): Promise<void> {
  cli.print(await (await cli.client()).call("approvals_reject", { id, reason }), approvalText);
}
