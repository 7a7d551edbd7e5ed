// The `calls` commands: list and show receipts, and decide unresolved calls.

import type { Receipt } from "../../control/audit/receipt-format.ts";
import type { InputOf } from "../../control/operations/list.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { alignColumns, formatCount } from "../../core/text/format.ts";
import { withoutToken } from "../../core/text/tokens.ts";
import type { Cli } from "../context.ts";
import { parseTimeFlag } from "../flag-values.ts";
import { factLines, fieldRows, noteNextPage, shortTime, table } from "../views.ts";

const qualifiedToolName = ({ connector, tool }: Receipt): string =>
  connector === null ? tool : `${connector}.${tool}`;

function receiptTable(calls: Receipt[]): string {
  return table(
    ["TIME", "ID", "SUBJECT", "TOOL", "OUTCOME"],
    calls.map((call) => [
      shortTime(call.at),
      call.invocationId,
      call.subject,
      call.actionId === null ? qualifiedToolName(call) : `${qualifiedToolName(call)} (${call.actionId})`,
      call.code === null ? call.outcome : `${call.outcome} (${call.code})`,
    ]),
  );
}

/** The details that an operator needs to check at the upstream whether an unresolved call took effect. */
function unresolvedCallText(call: Receipt): string {
  const unrecorded = call.argumentNames?.filter((name) => !Object.hasOwn(call.arguments, name)) ?? [];
  const facts = factLines({
    time: shortTime(call.at),
    caller: call.subject,
    run: call.run && [call.run, call.repository, call.task].filter(Boolean).join(", "),
    arguments:
      call.truncated && Object.keys(call.arguments).length === 0 ? null : stringifyJson(call.arguments),
    "not kept": unrecorded.join(", "),
    "they began": call.excerpts ? JSON.stringify(call.excerpts) : null,
    cause: call.cause,
  });
  return [escapeLine(`${call.invocationId}  ${qualifiedToolName(call)} (${call.effect})`), ...facts].join(
    "\n",
  );
}

/** The flags of a filter, as the operations take them. */
function parseFilter<Flags extends { since?: string; until?: string; key?: string }>(flags: Flags): Flags {
  const since = flags.since && parseTimeFlag("--since", flags.since);
  const until = flags.until && parseTimeFlag("--until", flags.until);
  return { ...flags, since, until, key: flags.key && withoutToken(flags.key) };
}

export async function callsListCommand(cli: Cli, options: InputOf<"calls_list">): Promise<void> {
  const page = await (await cli.client()).call("calls_list", parseFilter(options));
  const isQueue = options.outcome === "unresolved" && !options.lostReads;
  const showsUnresolved = isQueue && page.calls.length > 0;
  cli.print(page, ({ calls }) => {
    if (calls.length === 0) return "No calls match.";
    return showsUnresolved ? calls.map(unresolvedCallText).join("\n\n") : receiptTable(calls);
  });
  noteNextPage(cli, page.next, "calls");
  if (showsUnresolved && !cli.json) {
    cli.note("Look upstream, then: toolgrant calls resolve ID --as happened|not-happened --reason TEXT");
  } else if (isQueue && !cli.json) cli.note("Lost reads need no decision. --lost-reads lists them too.");
}

export async function callsShowCommand(cli: Cli, invocationId: string): Promise<void> {
  const receipt = await (await cli.client()).call("calls_show", { invocationId });
  cli.print(receipt, () => alignColumns(fieldRows(receipt)).join("\n"));
  if (cli.json) return;
  if (receipt.outcome === "denied") cli.note(`What would happen now: toolgrant explain ${invocationId}`);
  for (const { id, grant, approvedBy } of receipt.accessApprovals ?? [])
    cli.note(
      `${approvedBy} approved access by ${grant}. Why, and until when: toolgrant approvals list --id ${id}`,
    );
}

export async function callsResolveCommand(
  cli: Cli,
  invocationId: string,
  decision: Omit<InputOf<"calls_resolve">, "invocationId">,
): Promise<void> {
  const receipt = await (await cli.client()).call("calls_resolve", { invocationId, ...decision });
  cli.print(receipt, (call) =>
    escapeLine(`Resolved the call to ${qualifiedToolName(call)} as ${decision.as}.`),
  );
}

export async function callsAbandonCommand(
  cli: Cli,
  invocationId: string | undefined,
  options: InputOf<"calls_abandon">,
): Promise<void> {
  const result = await (await cli.client()).call("calls_abandon", { invocationId, ...parseFilter(options) });
  cli.print(result, ({ abandoned }) => `Abandoned ${formatCount(abandoned.length, "unresolved call")}.`);
}
