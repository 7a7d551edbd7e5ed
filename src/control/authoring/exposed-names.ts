// Checks that each tool of a Review gets a name for agents that is unique and short enough.
import { digestOf } from "../../core/digest.ts";
import type { ReviewedTool } from "../../core/manifest/manifest.ts";
import { exposedNameOf, MAX_EXPOSED_NAME_LENGTH } from "../../core/policy/build.ts";
import type { Policy } from "../../core/policy/snapshot.ts";
import { quoted } from "../../core/text/escape.ts";

/** How the command line or the API words the problems that mention its input for a tool's `as`. */
export interface AliasWording {
  /** The input's name, such as `--as`. */
  input: string;
  /** A sentence that tells the user how to give this tool another name. */
  howToRename(tool: string): string;
}

/**
 * As much of the default name as fits, and a hash. It depends on no other tool, so it is the same every time.
 */
function generatedName(connector: string, tool: string, reviewed: ReviewedTool): string {
  const suffix = `_${digestOf([connector, tool]).slice(-8)}`;
  const readable = exposedNameOf(connector.slice(0, 20), tool, reviewed);
  return readable.slice(0, MAX_EXPOSED_NAME_LENGTH - suffix.length) + suffix;
}

/**
 * Finds the tools whose name for agents would be too long or taken. One that is in `addedByAll` gets a
 * generated `as`, which is set in `tools`. Any other is reported as a problem, so that its reviewer chooses
 * the name.
 */
export function assignExposedNames(
  policy: Policy,
  connector: string,
  tools: Map<string, ReviewedTool>,
  addedByAll: ReadonlySet<string>,
  wording: AliasWording,
): { renamed: Map<string, string>; problems: string[] } {
  const owners = new Map<string, string>();
  for (const [exposed, tool] of policy.byExposedName) {
    if (tool.connector.name !== connector) owners.set(exposed, `${tool.connector.name}.${tool.name}`);
  }
  const mayRename = (name: string, tool: ReviewedTool): boolean =>
    addedByAll.has(name) && tool.as === undefined;
  // When two tools want one name, the lower rank gets it: a tool that already has the name, then one that the
  // reviewer chose, then those added by `all`. Among those, "a_b" goes before "a.b", whose dot becomes an
  // underscore.
  const inUse = policy.connectors.get(connector)?.tools;
  const rank = ([name, tool]: [string, ReviewedTool]): number => {
    if (mayRename(name, tool)) return /^[\w-]+$/.test(name) ? 2 : 3;
    return inUse?.get(name)?.exposedName === exposedNameOf(connector, name, tool) ? 0 : 1;
  };

  const renamed = new Map<string, string>();
  const problems: string[] = [];
  for (const [name, tool] of [...tools].sort((a, b) => rank(a) - rank(b))) {
    const exposed = exposedNameOf(connector, name, tool);
    const owner = owners.get(exposed);
    if (owner === undefined && exposed.length <= MAX_EXPOSED_NAME_LENGTH) {
      owners.set(exposed, `${connector}.${name}`);
    } else if (mayRename(name, tool)) {
      const as = generatedName(connector, name, tool);
      tools.set(name, { ...tool, as });
      renamed.set(name, as);
    } else {
      const why = owner ? `the name of ${quoted(owner)}` : `over ${MAX_EXPOSED_NAME_LENGTH} characters`;
      problems.push(
        `Agents would see ${quoted(name)} as ${quoted(exposed)}, which is ${why}. ${wording.howToRename(name)}`,
      );
    }
  }
  return { renamed, problems };
}
