import type { InputOf } from "../../control/operations/list.ts";
import { alignColumns } from "../../core/text/table.ts";
import type { Cli } from "../context.ts";
import { timeOf } from "../values.ts";
import { shortTime, table } from "../views.ts";

export async function list(cli: Cli, options: InputOf<"calls_list">): Promise<void> {
  const since = options.since === undefined ? undefined : timeOf("--since", options.since);
  const page = await (await cli.client()).call("calls_list", { ...options, since });
  cli.print(page, ({ calls }) => {
    if (calls.length === 0) return "No calls match.";
    return table(
      ["TIME", "ID", "SUBJECT", "TOOL", "OUTCOME"],
      calls.map(({ at, invocationId, subject, connector, tool, outcome, code }) => [
        shortTime(at),
        invocationId,
        subject,
        connector === null ? tool : `${connector}.${tool}`,
        code === null ? outcome : `${outcome} (${code})`,
      ]),
    );
  });
  if (page.next !== null && !cli.json) cli.note(`There are older calls: add --cursor ${page.next}`);
}

export async function show(cli: Cli, invocationId: string): Promise<void> {
  cli.print(await (await cli.client()).call("calls_show", { invocationId }), (receipt) =>
    alignColumns(
      Object.entries(receipt)
        .filter(([, value]) => value !== null)
        .map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]),
    ).join("\n"),
  );
}
