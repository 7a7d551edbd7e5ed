// Finds which client a settings file belongs to, and its entries for MCP servers.
import { arrayOrEmpty, isJsonObject, type Json, type JsonObject, objectOrEmpty, valueAt } from "../json.ts";
import { formatNumber } from "../text/format.ts";
import { invalidSettings, parseSettings } from "./parse.ts";
import { hasOpaqueWord } from "./values.ts";

export type Client = "Claude Code" | "Cursor" | "VS Code" | "Gemini CLI" | "Codex";

export interface SettingsEntry {
  /** Safe to print. */
  name: string;
  fields: JsonObject;
  disabled: boolean;
}

export interface ClientSettings {
  client: Client;
  /** The keys that lead to the servers. */
  section: string[];
  entries: SettingsEntry[];
}

export const WITHHELD_NAME = "(name withheld)";
const MAX_ENTRIES = 1_000;

/** Where clients keep their servers. VS Code also reads them from its settings, a workspace and a dev container. */
const SECTIONS = [
  ["mcp_servers"],
  ["mcpServers"],
  ["servers"],
  ["mcp", "servers"],
  ["mcp.servers"],
  ["settings", "mcp", "servers"],
  ["customizations", "vscode", "mcp", "servers"],
];

/** Three clients call the section `mcpServers`, so the file's path and its other fields tell them apart. */
function clientOf(path: string, document: JsonObject, [key]: string[]): Client {
  if (key === "mcp_servers") return "Codex";
  if (key !== "mcpServers") return "VS Code";
  const [name = "", folder = ""] = path.toLowerCase().split(/[\\/]/).reverse();
  if (name === ".mcp.json" || `${folder}/${name}`.includes("claude")) return "Claude Code";
  if (`${folder}/${name}`.includes("cursor")) return "Cursor";
  const hasHttpUrl = Object.values(objectOrEmpty(document.mcpServers)).some((one) =>
    valueAt(one, ["httpUrl"]),
  );
  if (hasHttpUrl || name === "settings.json" || `${folder}/${name}`.includes("gemini")) return "Gemini CLI";
  return name === "mcp.json" ? "Cursor" : "Claude Code";
}

/** With its arguments in the wrong order, `claude mcp add` saves a URL or a header as the name. */
function printableName(name: string): string {
  return /:\/\/|[?=]|bearer\s/i.test(name) || hasOpaqueWord(name) ? WITHHELD_NAME : name;
}

function entriesIn(servers: Json | undefined, isTurnedOff: (name: string) => boolean): SettingsEntry[] {
  return Object.entries(objectOrEmpty(servers)).map(([name, value]) => {
    const fields = objectOrEmpty(value);
    const disabled = fields.disabled === true || fields.enabled === false || isTurnedOff(name);
    return { name: printableName(name), fields, disabled };
  });
}

function listedIn(list: Json | undefined): (name: string) => boolean {
  const names = new Set(arrayOrEmpty(list));
  return (name) => names.has(name);
}

/** Gemini CLI turns servers off by name, outside their entries. */
function turnedOffIn(document: JsonObject): (name: string) => boolean {
  const allowed = arrayOrEmpty(valueAt(document, ["mcp", "allowed"]));
  const [isAllowed, isExcluded] = [listedIn(allowed), listedIn(valueAt(document, ["mcp", "excluded"]))];
  return (name) => isExcluded(name) || (allowed.length > 0 && !isAllowed(name));
}

/** `~/.claude.json` has more servers for each folder that Claude Code was used in. */
function projectEntries({ projects }: JsonObject): SettingsEntry[] {
  return Object.values(objectOrEmpty(projects)).flatMap((project) =>
    entriesIn(valueAt(project, ["mcpServers"]), listedIn(valueAt(project, ["disabledMcpServers"]))),
  );
}

/** The `.mcp.json` of a Claude Code plugin may list its servers with no section around them. */
function bareEntries(document: JsonObject): SettingsEntry[] {
  const entries = entriesIn(document, () => false);
  return entries.every(({ fields }) => fields.url ?? fields.command) ? entries : [];
}

/** `file` names the file in errors. `path` is where it is, which may tell its client. Throws `invalid_settings`. */
export function readClientSettings(file: string, path: string, bytes: Uint8Array): ClientSettings {
  const document = parseSettings(file, bytes);
  const sections = SECTIONS.filter((keys) => isJsonObject(valueAt(document, keys)));
  const isTurnedOff = turnedOffIn(document);
  const entries = [
    ...sections.flatMap((keys) => entriesIn(valueAt(document, keys), isTurnedOff)),
    ...projectEntries(document),
    ...(sections.length === 0 ? bareEntries(document) : []),
  ];
  if (sections.length === 0 && entries.length === 0) {
    const hint =
      "Give the MCP settings of Claude Code, Cursor, VS Code, Gemini CLI or Codex. They have `mcpServers`, `servers` or `mcp_servers`.";
    throw invalidSettings(file, "lists no MCP servers.", hint);
  }
  if (entries.length > MAX_ENTRIES)
    throw invalidSettings(file, `lists over ${formatNumber(MAX_ENTRIES)} servers.`, "Import it in parts.");
  const [section = ["mcpServers"]] = sections;
  return { client: clientOf(path, document, section), section, entries };
}
