// The prompts with which `toolgrant review` asks for tools, when a new Review names none.
import { autocompleteMultiselect, isCancel, multiselect } from "@clack/prompts";
import type { Catalog, CatalogTool } from "../../core/catalog/catalog.ts";
import { inspectForConnector } from "../../core/compile/reviewable.ts";
import { Fault } from "../../core/fault.ts";
import { isJsonObject } from "../../core/json.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { Cli } from "../context.ts";
import { shortDescription } from "./review-view.ts";

/** How many tools a prompt shows at once. With more, typing filters the list. */
const MAX_VISIBLE_TOOLS = 15;

function promptOption(tool: CatalogTool): { value: string; label: string; hint: string } {
  const { annotations } = tool.definition;
  const claim = isJsonObject(annotations) && annotations.readOnlyHint === true ? "claims to only read; " : "";
  return { value: tool.name, label: escapeLine(tool.name), hint: claim + escapeLine(shortDescription(tool)) };
}

async function ask(cli: Cli, message: string, tools: CatalogTool[], required: boolean): Promise<string[]> {
  const prompt = {
    message,
    options: tools.map(promptOption),
    required,
    maxItems: MAX_VISIBLE_TOOLS,
    input: cli.host.stdin,
    output: cli.host.stderr,
  };
  const answer = await (tools.length > MAX_VISIBLE_TOOLS
    ? autocompleteMultiselect(prompt)
    : multiselect(prompt));
  if (isCancel(answer)) throw new Fault("cancelled", "Cancelled.", "Nothing was changed.");
  return answer;
}

/** No tool is preselected, not even by `readOnlyHint`: a server's claims must not decide a tool's effect. */
export async function pickTools(
  cli: Cli,
  catalog: Catalog,
  connector: Connector,
): Promise<{ read: string[]; write: string[] }> {
  const reviewable = catalog.tools.filter((tool) => {
    const { problems } = inspectForConnector(connector, cli.settings.strict, tool);
    if (problems.length > 0) cli.note(`${escapeLine(tool.name)} cannot be reviewed. ${problems.join(" ")}`);
    return problems.length === 0;
  });
  if (reviewable.length === 0) return { read: [], write: [] };
  const picked = new Set(await ask(cli, "Which tools may be granted to agents?", reviewable, true));
  const chosen = reviewable.filter(({ name }) => picked.has(name));
  const read = new Set(await ask(cli, "Which of them only read? The rest count as write.", chosen, false));
  return { read: [...read], write: [...picked].filter((name) => !read.has(name)) };
}
