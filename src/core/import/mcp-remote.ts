// `mcp-remote` is a local program that only forwards to a URL, so an entry that starts it is a remote server.
import { appendTo } from "../collections.ts";
import { arrayOrEmpty, type JsonObject, objectOrEmpty } from "../json.ts";

const PROGRAM = /(^|[\\/])mcp-remote(@[^\\/\s]+|\.cmd|\.exe|[\\/]dist[\\/]proxy\.js)?$/i;
/** The flags that take no value, and that people put before the URL. */
const SWITCHES = new Set(["-y", "--yes", "--", "--allow-http", "--debug", "--silent", "--enable-proxy"]);

/** A whole command line may be in one string: in `command` itself, or after `cmd /c` or `sh -c`. */
function splitCommandLine(text: string): string[] {
  if (!/(^|[\s\\/])mcp-remote\S{0,40}\s/.test(text)) return [text];
  const words = text.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

function parseArguments(args: string[]): { url: string | undefined; flags: Map<string, string[]> } {
  const flags = new Map<string, string[]>();
  let url: string | undefined;
  for (let index = 0; index < args.length; index++) {
    const word = args[index] ?? "";
    const [, flag, inline] = /^(--?[\w-]*)(?:=(.*))?$/s.exec(word) ?? [];
    const takesNext = inline === undefined && !SWITCHES.has(word) && !args[index + 1]?.startsWith("--");
    if (flag === undefined) url ??= word;
    else appendTo(flags, flag, (takesNext ? args[++index] : inline) ?? "");
  }
  return { url, flags };
}

function parseObject(text: string | undefined): JsonObject {
  try {
    return objectOrEmpty(JSON.parse(text ?? ""));
  } catch {
    return {};
  }
}

/** Like mcp-remote, this ignores a header that has no name. */
function parseHeaders(lines: string[]): JsonObject {
  return Object.fromEntries(
    lines.flatMap((line) => {
      const [, name, value = ""] = /^["']?([\w-]+):(.*?)["']?$/s.exec(line.trim()) ?? [];
      return name === undefined ? [] : [[name, value]];
    }),
  );
}

/** The entry as it would be written without mcp-remote. Returns undefined if it starts another program. */
export function mcpRemoteFields({ command, args, env = {} }: JsonObject): JsonObject | undefined {
  const words = [command, ...arrayOrEmpty(args)]
    .flat()
    .flatMap((word) => (typeof word === "object" ? [] : splitCommandLine(String(word))));
  // `npx -p mcp-remote@latest mcp-remote URL` names it twice.
  const start = words.findLastIndex((word) => PROGRAM.test(word) && !word.includes("://"));
  const { url, flags } = parseArguments(words.slice(start + 1));
  if (start < 0 || url === undefined) return undefined;

  const flag = (name: string): string | undefined => flags.get(`--${name}`)?.[0];
  const client = flag("static-oauth-client-info");
  const oauth = {
    ...parseObject(flag("static-oauth-client-metadata")),
    ...parseObject(client),
    ...(flags.has("--client-credentials") && { flow: "client_credentials" }),
    ...(flags.has("--authorization-server") && { issuer: flag("authorization-server") ?? "" }),
  };
  const helper = flag("header-command") ?? flag("header-file") ?? client?.match(/^@/)?.[0];
  return {
    bridged: true,
    url,
    env,
    type: flag("transport")?.match(/^sse|^http(?=-only)/)?.[0] ?? null,
    headers: parseHeaders(flags.get("--header") ?? []),
    excludeTools: flags.get("--ignore-tool") ?? [],
    ...(Object.keys(oauth).length > 0 && { oauth }),
    ...(helper !== undefined && { headersHelper: helper }),
  };
}
