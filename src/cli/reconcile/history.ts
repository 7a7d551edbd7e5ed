import type { OutputOf } from "../../control/operations/list.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { shortRevision } from "../../core/text/format.ts";
import type { Cli } from "../context.ts";
import { shortTime, table } from "../views.ts";

type History = OutputOf<"history">;

const SIGNS: Record<string, string> = { create: "+", update: "~", delete: "-" };
/** A generation with more changes than this is shown as counts. */
const MAX_NAMED_CHANGES = 3;

function generationTable(generations: History["generations"]): string {
  return table(
    ["GENERATION", "APPLIED", "REVISION", "BY", "CHANGES", "SUMMARY"],
    generations.map(({ seq, at, revision, by, changes, created, updated, deleted, summary }) => {
      const named = changes
        .slice(0, MAX_NAMED_CHANGES)
        .map(({ action, kind, name }) => `${SIGNS[action]}${kind}/${name}`);
      const what =
        changes.length > MAX_NAMED_CHANGES ? `+${created} ~${updated} -${deleted}` : named.join(" ");
      return [String(seq), shortTime(at), shortRevision(revision ?? "-"), by, what, summary ?? ""];
    }),
  );
}

function adminEventTable(events: History["acts"]): string {
  return table(
    ["TIME", "BY", "ACT", "DETAILS"],
    events.map(({ at, by, action, details }) => [
      shortTime(at),
      by,
      action,
      Object.entries(details)
        .map(([name, value]) => `${name}=${stringifyJson(value).slice(0, 200)}`)
        .join(" "),
    ]),
  );
}

export async function historyCommand(cli: Cli, { limit }: { limit: number }): Promise<void> {
  cli.print(await (await cli.client()).call("history", { limit }), ({ generations, acts }) => {
    const others = acts.filter(({ action }) => action !== "apply");
    return [
      generations.length > 0 ? generationTable(generations) : "Nothing has been applied yet.",
      ...(others.length > 0 ? [adminEventTable(others)] : []),
    ].join("\n\n");
  });
}
