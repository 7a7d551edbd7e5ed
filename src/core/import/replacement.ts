// The settings that point a client at toolgrant, in the form of the file that was imported.
import { stringify as stringifyToml } from "smol-toml";
import type { Client, ClientSettings } from "./settings.ts";

/** The name that the manual's set-ups use too. */
export const KEY_VARIABLE = "AGENT_KEY";
const KEY_INPUT = { type: "promptString", id: "toolgrant-key", description: "toolgrant key", password: true };

const bearer = (variable: string): object => ({ headers: { Authorization: `Bearer \${${variable}}` } });

/** How each client is given a streamable HTTP server, and a key that is not written in the file. */
const SPELLINGS: Record<Client, { server(url: string): object; key: object }> = {
  "Claude Code": { server: (url) => ({ type: "http", url }), key: bearer(KEY_VARIABLE) },
  Cursor: { server: (url) => ({ url }), key: bearer(`env:${KEY_VARIABLE}`) },
  "VS Code": { server: (url) => ({ type: "http", url }), key: bearer(`input:${KEY_INPUT.id}`) },
  "Gemini CLI": { server: (url) => ({ httpUrl: url }), key: bearer(KEY_VARIABLE) },
  Codex: { server: (url) => ({ url }), key: { bearer_token_env_var: KEY_VARIABLE } },
};

/** With `signIn` the client signs the person in, and otherwise it sends a key. */
export function replacementSettings(
  { client, section }: ClientSettings,
  url: string,
  signIn: boolean,
): string {
  const { server, key } = SPELLINGS[client];
  const last = section.at(-1) ?? "";
  const inner = {
    ...(client === "VS Code" && !signIn && { [last.replace("servers", "inputs")]: [KEY_INPUT] }),
    [last]: { toolgrant: { ...server(url), ...(!signIn && key) } },
  };
  const document = section.slice(0, -1).reduceRight<object>((value, name) => ({ [name]: value }), inner);
  return client === "Codex" ? stringifyToml(document).trim() : JSON.stringify(document, null, 2);
}
