import type { Approval } from "../../control/approvals/format.ts";
import type { InputOf } from "../../control/operations/list.ts";
import { isFault } from "../../core/fault.ts";
import { formatCount } from "../../core/text/format.ts";
import type { Cli } from "../context.ts";
import { noteNextPage, shortTime } from "../views.ts";
import { approvalText } from "./views.ts";

type ListFlags = Omit<InputOf<"approvals_list">, "state" | "kind"> & {
  state: Approval["state"] | "all";
  kind: Approval["kind"] | "all";
};

const NONE_WAITING = {
  call: "No call is waiting for approval.",
  access: "No request for access is waiting.",
  all: "Nothing is waiting for approval.",
};

/** The default list leaves these out, so an approver would otherwise never hear of them. */
async function noteWaitingAccess(cli: Cli): Promise<void> {
  try {
    const client = await cli.client();
    const { approvals, next } = await client.call("approvals_list", { kind: "access", state: "pending" });
    if (approvals.length === 0) return;
    const amount = `${next ? "Over " : ""}${formatCount(approvals.length, "request")}`;
    const verb = approvals.length === 1 ? "is" : "are";
    cli.note(`${amount} for access ${verb} waiting: toolgrant approvals list --kind access`);
  } catch (error) {
    // A server of the previous release knows no kinds.
    if (!isFault(error, "invalid_input")) throw error;
  }
}

export async function approvalsListCommand(cli: Cli, { state, kind, ...range }: ListFlags): Promise<void> {
  const filter = {
    state: state === "all" || range.id ? undefined : state,
    kind: kind === "call" || range.id ? undefined : kind,
    ...range,
  };
  const page = await (await cli.client()).call("approvals_list", filter);
  const none = filter.state === "pending" ? NONE_WAITING[kind] : "No approvals match.";
  cli.print(page, ({ approvals }) => approvals.map(approvalText).join("\n\n") || none);
  noteNextPage(cli, page.next, "approvals");
  if (kind === "call" && !range.id && !cli.json) await noteWaitingAccess(cli);
}

export async function approvalsApproveCommand(
  cli: Cli,
  id: string,
  { reason }: { reason?: string },
): Promise<void> {
  const approval = await (await cli.client()).call("approvals_approve", { id, reason });
  cli.print(approval, approvalText);
  if (cli.json) return;
  cli.note(
    approval.kind === "access"
      ? `The access lasts until ${shortTime(approval.expiresAt)}. To end it sooner: toolgrant approvals reject ${id}`
      : "The caller may now repeat the call, once.",
  );
}

export async function approvalsRejectCommand(
  cli: Cli,
  id: string,
  { reason }: { reason?: string },
): Promise<void> {
  cli.print(await (await cli.client()).call("approvals_reject", { id, reason }), approvalText);
}
