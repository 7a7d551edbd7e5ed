import { digestOf } from "../../core/digest.ts";
import type { ReviewedTool } from "../../core/manifest/manifest.ts";
import { exposedNameOf, LONGEST_EXPOSED_NAME } from "../../core/policy/names.ts";
import type { Policy } from "../../core/policy/snapshot.ts";
import { inertLine, quoted } from "../../core/text/inert.ts";

/** As much of the tool's name as fits, and a suffix that depends on no other tool. */
function generatedName(connector: string, tool: string, reviewed: ReviewedTool): string {
  const suffix = `_${digestOf([connector, tool]).slice(-8)}`;
  const readable = exposedNameOf(connector.slice(0, 20), tool, reviewed);
  return readable.slice(0, LONGEST_EXPOSED_NAME - suffix.length) + suffix;
}

/**
 * Gives an `as` to each `unnamed` tool whose name for agents would be too long or taken. For any other
 * tool that is a problem, since its reviewer should choose.
 */
export function settleNames(
  policy: Policy,
  connector: string,
  tools: Map<string, ReviewedTool>,
  unnamed: ReadonlySet<string>,
): { renamed: Map<string, string>; problems: string[] } {
  const owners = new Map<string, string>();
  for (const [exposed, tool] of policy.byExposedName) {
    if (tool.connector.name !== connector) owners.set(exposed, `${tool.connector.name}.${tool.name}`);
  }
  const isFree = (name: string, tool: ReviewedTool): boolean => unnamed.has(name) && tool.as === undefined;
  // Names in use come first, then chosen ones, and "a_b" keeps its name before "a.b" does.
  const inUse = policy.connectors.get(connector)?.tools;
  const rank = ([name, tool]: [string, ReviewedTool]): number => {
    if (isFree(name, tool)) return /^[\w-]+$/.test(name) ? 2 : 3;
    return inUse?.get(name)?.exposedName === exposedNameOf(connector, name, tool) ? 0 : 1;
  };

  const renamed = new Map<string, string>();
  const problems: string[] = [];
  for (const [name, tool] of [...tools].sort((a, b) => rank(a) - rank(b))) {
    const exposed = exposedNameOf(connector, name, tool);
    const owner = owners.get(exposed);
    if (owner === undefined && exposed.length <= LONGEST_EXPOSED_NAME) {
      owners.set(exposed, `${connector}.${name}`);
    } else if (isFree(name, tool)) {
      const as = generatedName(connector, name, tool);
      tools.set(name, { ...tool, as });
      renamed.set(name, as);
    } else {
      const why = owner ? `the name of ${quoted(owner)}` : `over ${LONGEST_EXPOSED_NAME} characters`;
      problems.push(
        `Agents would see ${quoted(name)} as ${quoted(exposed)}, which is ${why}. Add --as ${inertLine(name)}=NAME.`,
      );
    }
  }
  return { renamed, problems };
}
