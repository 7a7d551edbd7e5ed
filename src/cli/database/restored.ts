// `database restored`: a restored backup may revive runs, approvals and sessions that had ended, so end them
// all.
import { count } from "../../core/text/count.ts";
import { recordAct } from "../../io/postgres/tables/acts.ts";
import { endWhatWasLive } from "../../io/postgres/tables/restored.ts";
import type { Cli } from "../context.ts";
import { shortTime } from "../views.ts";

export async function restored(cli: Cli, { yes }: { yes?: boolean }): Promise<void> {
  const { control, actor } = (await cli.client()).local;
  await cli.confirm("End every run, unspent approval and console session?", yes);
  const ended = await control.db.transaction(async (tx) => {
    const found = await endWhatWasLive(tx);
    await recordAct(tx, actor.subject, "database_restored", found);
    return found;
  });

  cli.print(
    ended,
    ({ runs, approvals, sessions }) =>
      `Ended ${count(runs, "run")}, ${count(approvals, "approval")} and ${count(sessions, "console session")}.`,
  );
  if (ended.lastEventAt === null) return;
  cli.note(
    `The backup ends at ${shortTime(ended.lastEventAt)}. Before brokers start, repeat each \`toolgrant revoke\` and ` +
      "`toolgrant key revoke` since then, and let a controller sync.",
  );
}
