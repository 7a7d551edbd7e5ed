// `audit verify` and `audit prune`, which work on the audit hash chain.
import { LINK_PATTERN } from "../../control/audit/links.ts";
import type { InputOf } from "../../control/operations/list.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { formatCount } from "../../core/text/format.ts";
import type { Cli } from "../context.ts";
import { invalidFlag, parseTimeFlag } from "../flag-values.ts";
import { shortTime } from "../views.ts";

export async function auditVerifyCommand(cli: Cli, options: InputOf<"audit_verify">): Promise<void> {
  const saved = options.head?.trim().toLowerCase();
  if (saved !== undefined && !new RegExp(LINK_PATTERN).test(saved)) {
    throw invalidFlag("--head", saved, "Give a head as `toolgrant audit verify` prints it: NUMBER:HASH.");
  }
  const found = await (await cli.client()).call("audit_verify", { head: saved });
  cli.print(found, ({ problem, verified, head, checkpoint }) => {
    if (problem) return escapeLine(problem.message);
    return [
      `The chain of ${formatCount(verified, "event")} is intact${saved ? ", and passes through the saved head" : ""}.`,
      ...(checkpoint ? [`Checkpoint: ${checkpoint}`] : []),
      `Head: ${head}`,
    ].join("\n");
  });
  if (found.problem?.type === "pruned") cli.note("Look for that head in an export, or give a later one.");
  if (found.sealedNow > 0)
    cli.note(`Sealed only now, so not protected until now: ${formatCount(found.sealedNow, "event")}.`);
  if (found.unsealed > 0)
    cli.note(`Not sealed yet, so not checked: ${formatCount(found.unsealed, "event")}.`);
  if (!found.valid) cli.exitWith(1);
}

export async function auditPruneCommand(
  cli: Cli,
  { yes, ...options }: InputOf<"audit_prune"> & { yes?: boolean },
): Promise<void> {
  const before = parseTimeFlag("--before", options.before);
  if (cli.interactive) await cli.confirm(`Remove the events before ${shortTime(before)} for good?`, yes);
  const done = await (await cli.client()).call("audit_prune", { ...options, before });
  cli.print(done, ({ removed, checkpoint }) =>
    removed === 0
      ? "There is nothing to prune."
      : `Removed ${formatCount(removed, "event")}.\nCheckpoint: ${checkpoint}`,
  );
  if (done.heldBy !== null) {
    cli.note(`The call ${done.heldBy} is pending or unresolved, so it and all later events were kept.`);
  }
  if (done.heldBySink) {
    cli.note(`The Sink ${done.heldBySink} is behind, so the events that it still needs were kept.`);
  }
}
