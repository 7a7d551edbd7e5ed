import type { CatalogTool } from "../../core/catalog/catalog.ts";
import { isSameTool } from "../../core/catalog/matching.ts";
import { inspectForConnector } from "../../core/compile/reviewable.ts";
import { ownValue } from "../../core/json.ts";
import type { Review } from "../../core/manifest/manifest.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { alignColumns, formatCount } from "../../core/text/format.ts";
import type { Cli } from "../context.ts";
import { loadConfig, requireConnector } from "./config.ts";
import { noteNext } from "./next-step.ts";
import { shortDescription } from "./review-view.ts";
import { fetchCatalog } from "./upstream.ts";

/**
 * The tool's reviewed effect; "changed" if its definition differs from the reviewed one; "-" if it is not
 * reviewed.
 */
function reviewedColumn(tool: CatalogTool, review: Review | undefined): string {
  const reviewed = ownValue(review?.spec.tools, tool.name);
  if (reviewed === undefined) return "-";
  return isSameTool(reviewed, tool) ? reviewed.effect : "changed";
}

export async function discoverCommand(cli: Cli, name: string, options: { yes?: boolean }): Promise<void> {
  const compiled = await loadConfig(cli);
  const connector = requireConnector(cli, compiled, name);
  const catalog = await fetchCatalog(cli, connector, options.yes);
  const review = compiled.policy.connectors.get(name)?.review?.manifest;
  const tools = catalog.tools.map((tool) => ({
    name: tool.name,
    digest: tool.digest,
    ...inspectForConnector(connector, compiled.profile.strict, tool),
  }));

  cli.print({ digest: catalog.digest, tools }, () => {
    const rows = catalog.tools.map((tool) => [
      tool.name,
      reviewedColumn(tool, review),
      shortDescription(tool),
    ]);
    const remarks = tools.flatMap((tool) => [
      ...tool.problems.map(
        (text) => `${cli.colors.red("cannot be reviewed")}  ${escapeLine(`${tool.name}: ${text}`)}`,
      ),
      ...tool.warnings.map(
        (text) => `${cli.colors.yellow("warning")}  ${escapeLine(`${tool.name}: ${text}`)}`,
      ),
    ]);
    const total = `${formatCount(tools.length, "tool")} in the catalog ${catalog.digest}`;
    return [alignColumns([["TOOL", "REVIEWED", "DESCRIPTION"], ...rows]), remarks, [total]]
      .filter((lines) => lines.length > 0)
      .map((lines) => lines.join("\n"))
      .join("\n\n");
  });
  noteNext(cli, `review ${name} --read TOOL,TOOL --write TOOL`);
}
