import type { InputOf } from "../../control/operations/list.ts";
import { parseDuration } from "../../core/text/duration.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { formatCount } from "../../core/text/format.ts";
import { withoutToken } from "../../core/text/tokens.ts";
import type { Cli } from "../context.ts";
import { invalidFlag } from "../flag-values.ts";
import { noteNextPage, shortTime, tableWithRemarks } from "../views.ts";

function checkTtl({ ttl = "" }: { ttl?: string }): void {
  if (parseDuration(ttl) === undefined) throw invalidFlag("--ttl", ttl, "Give a unit, as in 30m or 12h.");
}

function withToken(sentence: string, token: string): string {
  return `${escapeLine(sentence)} Its token is shown only now:\n\n  ${token}`;
}

export async function runStartCommand(cli: Cli, options: InputOf<"run_start">): Promise<void> {
  checkTtl(options);
  const run = await (await cli.client()).call("run_start", options);
  cli.print(run, ({ id, role, repository, expiresAt, token }) =>
    withToken(`Run ${id} works on ${repository} as ${role} until ${shortTime(expiresAt)}.`, token),
  );
  if (!cli.json)
    cli.note(`Give it to the agent as its bearer token. Afterwards: toolgrant run finish ${run.id}`);
}

export async function campaignStartCommand(cli: Cli, options: InputOf<"campaign_start">): Promise<void> {
  checkTtl(options);
  const campaign = await (await cli.client()).call("campaign_start", options);
  cli.print(campaign, ({ id, project, expiresAt, token }) =>
    withToken(`Campaign ${id} starts runs in ${project} until ${shortTime(expiresAt)}.`, token),
  );
  if (!cli.json)
    cli.note(`Start them with that token, or with: toolgrant run start --campaign ${campaign.id} …`);
}

export async function runFinishCommand(cli: Cli, idOrToken: string): Promise<void> {
  cli.print(
    await (await cli.client()).call("run_finish", { id: withoutToken(idOrToken) }),
    ({ id, kind, calls }) =>
      kind === "run"
        ? `Finished the run ${id}, after ${formatCount(calls, "call")}.`
        : `Finished the campaign ${id}.`,
  );
}

export async function runListCommand(cli: Cli, { id, ...options }: InputOf<"run_list">): Promise<void> {
  const page = await (await cli.client()).call("run_list", { ...options, id: id && withoutToken(id) });
  cli.print(page, ({ runs }) => {
    if (runs.length === 0) return "No runs match.";
    return tableWithRemarks(
      ["STARTED", "ID", "STATE", "PROJECT", "REPOSITORY", "ROLE", "STAGE", "TASK", "CALLS", "STARTED BY"],
      runs.map((run) => [
        shortTime(run.startedAt),
        run.id,
        run.state,
        run.project,
        run.repository?.split("/").slice(3).join("/") ?? "-",
        run.role ?? "(campaign)",
        run.stage ?? "-",
        run.task ?? "-",
        run.kind === "run" ? String(run.calls) : "-",
        run.parent === null ? run.dispatcher : `run ${run.parent}`,
      ]),
      // An older server does not say which holds stop a run.
      runs.map(({ heldBy = [] }) => heldBy.map((target) => `held by ${target}`)),
    ).join("\n");
  });
  noteNextPage(cli, page.next, "runs");
}
