import { type ToolName, toolSpellings } from "../../core/policy/tool-names.ts";

/** Whether the text is part of the tool's own name or of the one that agents see, or is any of its spellings whole. */
export function matchesTool(search: string, name: ToolName, exposedName: string): boolean {
  const wanted = search.trim();
  return (
    [name.tool, exposedName].some((one) => one.toLowerCase().includes(wanted.toLowerCase())) ||
    toolSpellings(name, exposedName).includes(wanted)
  );
}
