import { autocompleteMultiselect, isCancel, multiselect } from "@clack/prompts";
import type { Catalog, CatalogTool } from "../../core/catalog/catalog.ts";
import { inspectFor } from "../../core/compile/reviewable.ts";
import { Fault } from "../../core/fault.ts";
import { isJsonObject } from "../../core/json.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { inertLine } from "../../core/text/inert.ts";
import type { Cli } from "../context.ts";
import { summaryOf } from "./review-view.ts";

/** Past this many tools, typing filters the list. */
const SCREENFUL = 15;

function optionOf(tool: CatalogTool): { value: string; label: string; hint: string } {
  const { annotations } = tool.definition;
  const claim = isJsonObject(annotations) && annotations.readOnlyHint === true ? "claims to only read; " : "";
  return { value: tool.name, label: inertLine(tool.name), hint: claim + inertLine(summaryOf(tool)) };
}

async function ask(cli: Cli, message: string, tools: CatalogTool[], required: boolean): Promise<string[]> {
  const prompt = {
    message,
    options: tools.map(optionOf),
    required,
    maxItems: SCREENFUL,
    input: cli.host.stdin,
    output: cli.host.stderr,
  };
  const answer = await (tools.length > SCREENFUL ? autocompleteMultiselect(prompt) : multiselect(prompt));
  if (isCancel(answer)) throw new Fault("cancelled", "Cancelled.", "Nothing was changed.");
  return answer;
}

/** Nothing starts out ticked: what a server says of its own tools must not choose their effect. */
export async function pickTools(
  cli: Cli,
  catalog: Catalog,
  connector: Connector,
): Promise<{ read: string[]; write: string[] }> {
  const reviewable = catalog.tools.filter((tool) => {
    const { problems } = inspectFor(connector, cli.settings.strict, tool);
    if (problems.length > 0) cli.note(`${inertLine(tool.name)} cannot be reviewed. ${problems.join(" ")}`);
    return problems.length === 0;
  });
  if (reviewable.length === 0) return { read: [], write: [] };
  const picked = new Set(await ask(cli, "Which tools may be granted to agents?", reviewable, true));
  const chosen = reviewable.filter(({ name }) => picked.has(name));
  const read = new Set(await ask(cli, "Which of them only read? The rest count as write.", chosen, false));
  return { read: [...read], write: [...picked].filter((name) => !read.has(name)) };
}
