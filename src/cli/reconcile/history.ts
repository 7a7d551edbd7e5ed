import type { InputOf, OutputOf } from "../../control/operations/list.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { NOTABLE_KINDS } from "../../core/status/history-kinds.ts";
import { shortRevision } from "../../core/text/format.ts";
import { withoutToken } from "../../core/text/tokens.ts";
import type { Cli } from "../context.ts";
import { parseTimeFlag } from "../flag-values.ts";
import { noteNextPage, shortTime, table } from "../views.ts";

type History = OutputOf<"history">;

const SIGNS: Record<string, string> = { create: "+", update: "~", delete: "-" };
/** A generation with more changes than this is shown as counts. */
const MAX_NAMED_CHANGES = 3;

function generationTable(generations: History["generations"]): string {
  return table(
    ["GENERATION", "APPLIED", "REVISION", "BY", "CHANGES", "SUMMARY", "AUTHOR"],
    generations.map(({ seq, at, revision, by, changes, created, updated, deleted, summary, author }) => {
      const named = changes
        .slice(0, MAX_NAMED_CHANGES)
        .map(({ action, kind, name }) => `${SIGNS[action]}${kind}/${name}`);
      const what =
        changes.length > MAX_NAMED_CHANGES ? `+${created} ~${updated} -${deleted}` : named.join(" ");
      return [
        String(seq),
        shortTime(at),
        shortRevision(revision ?? "-"),
        by,
        what,
        summary ?? "",
        author ?? "",
      ];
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

export async function historyCommand(cli: Cli, options: InputOf<"history">): Promise<void> {
  const { kinds, by, search, since, until, cursor } = options;
  const history = await (await cli.client()).call("history", {
    ...options,
    kinds: kinds ?? (cli.json ? undefined : NOTABLE_KINDS),
    search: search && withoutToken(search),
    since: since && parseTimeFlag("--since", since),
    until: until && parseTimeFlag("--until", until),
  });
  const none =
    (kinds ?? by ?? search ?? since ?? until ?? cursor)
      ? "Nothing matches."
      : "Nothing has been applied yet.";
  cli.print(
    history,
    ({ generations, acts }) =>
      [
        ...(generations.length > 0 ? [generationTable(generations)] : []),
        ...(acts.length > 0 ? [adminEventTable(acts)] : []),
      ].join("\n\n") || none,
  );
  noteNextPage(cli, history.next, "entries");
}
