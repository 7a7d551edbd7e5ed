// The ways in which toolgrant writes a tool's name. A field that takes a tool takes all of them.
import { holdTarget } from "./holds.ts";
import type { Policy, ToolPolicy } from "./snapshot.ts";

export interface ToolName {
  connector: string;
  tool: string;
}

export const TOOL_SPELLINGS = "TOOL, CONNECTOR.TOOL, or the name that agents see.";

const QUALIFIED = /^(?:tool\/(?=[a-z0-9-]+\/))?([a-z0-9-]+)(?:\.|\/|__)(.+)$/s;

export const nameOfTool = ({ connector, name }: ToolPolicy): ToolName => ({
  connector: connector.name,
  tool: name,
});

/** `get_issue`, the name that agents see, `tracker.get_issue`, `tracker/get_issue` and `tool/tracker/get_issue`. */
export function toolSpellings({ connector, tool }: ToolName, exposedName: string): string[] {
  const qualified = [".", "/", "__"].map((separator) => connector + separator + tool);
  return [tool, exposedName, ...qualified, holdTarget.tool(connector, tool)];
}

/**
 * The reviewed tools that a person may mean, perhaps among those of one Connector. There, the server's own name for a
 * tool means no other.
 */
export function findTools(
  { connectors }: Pick<Policy, "connectors">,
  typed: string,
  connector?: string,
): ToolPolicy[] {
  const searched =
    connector === undefined ? [...connectors.values()] : [connectors.get(connector) ?? []].flat();
  const exact = connector === undefined ? undefined : searched[0]?.tools.get(typed);
  if (exact) return [exact];
  return searched.flatMap(({ tools }) =>
    [...tools.values()].filter((tool) => toolSpellings(nameOfTool(tool), tool.exposedName).includes(typed)),
  );
}

/** The server's own name for the tool of this Connector that was typed. If there is no such tool, it is what was typed. */
export function ownToolName(policy: Pick<Policy, "connectors">, connector: string, typed: string): string {
  return findTools(policy, typed, connector)[0]?.name ?? typed;
}

/** Reads a name that begins with its Connector's. It needs no Review, so it serves for tools that no longer have one. */
export function splitToolName(typed: string): ToolName | undefined {
  const [, connector, tool] = QUALIFIED.exec(typed) ?? [];
  return connector && tool ? { connector, tool } : undefined;
}
