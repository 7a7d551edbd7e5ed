import { sortedBy } from "../collections.ts";
import { digestOf } from "../digest.ts";
import { isJsonObject, type JsonObject, objectOrEmpty } from "../json.ts";
import type { ConnectorLimits } from "../manifest/limits.ts";
import { escapeLine, quoted } from "../text/escape.ts";
import { formatCount, formatNumber } from "../text/format.ts";
import { type Catalog, type CatalogTool, findDefect, NON_DEFINITION_KEYS } from "./catalog.ts";
import { catalogDigest, toolDigest } from "./digests.ts";
import { omitKeys } from "./json-values.ts";

type CatalogResult = { kind: "catalog"; catalog: Catalog } | { kind: "invalid"; message: string };

function toCatalogTool(name: string, listed: JsonObject): CatalogTool {
  const definition = omitKeys(listed, NON_DEFINITION_KEYS);
  const requiresTasks = objectOrEmpty(listed.execution).taskSupport === "required";
  const defect = findDefect(name, definition);
  if (defect === undefined) return { name, digest: toolDigest(name, definition), definition, requiresTasks };

  // A tool's digest is always taken of an object, so this digest of an array can never match a reviewed tool.
  const escapedName = escapeLine(name);
  return {
    name: escapedName,
    digest: digestOf([escapedName, defect]),
    definition: {},
    requiresTasks,
    defect,
  };
}

/**
 * Builds a catalog from the raw tools on all the pages of a `tools/list` result. A tool with a bad definition
 * stays in the catalog, so that `inspectTool` can say why it cannot be reviewed.
 */
export function buildCatalog(listed: unknown[], limits: ConnectorLimits): CatalogResult {
  if (listed.length > limits.tools) {
    const message = `The server lists ${formatCount(listed.length, "tool")}; the limit "tools" is ${formatNumber(limits.tools)}.`;
    return { kind: "invalid", message };
  }
  const byName = new Map<string, CatalogTool>();
  for (const [index, entry] of listed.entries()) {
    if (!isJsonObject(entry) || typeof entry.name !== "string")
      return { kind: "invalid", message: `Entry ${index + 1} of the server's tool list has no name.` };
    const tool = toCatalogTool(entry.name, entry);
    if (byName.has(tool.name))
      return { kind: "invalid", message: `The server lists the tool ${quoted(tool.name)} twice.` };
    byName.set(tool.name, tool);
  }
  const tools = sortedBy([...byName.values()], ({ name }) => name);
  return { kind: "catalog", catalog: { digest: catalogDigest(tools.map((tool) => tool.digest)), tools } };
}
