import type { InputOf } from "../../control/operations/list.ts";
import { parseDuration } from "../../core/text/duration.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { withoutToken } from "../../core/text/tokens.ts";
import type { Cli } from "../context.ts";
import { invalidFlag } from "../flag-values.ts";
import { DEFAULT_LISTEN } from "../flags.ts";
import { shortTime, table } from "../views.ts";

function clientSetupLines(url: string, token: string): string[] {
  const server = { type: "http", url, headers: { Authorization: `Bearer ${token}` } };
  return [
    "Claude Code:",
    `  claude mcp add --transport http toolgrant ${url} --header "Authorization: Bearer ${token}"`,
    "",
    "Codex and Gemini CLI, which read the token from AGENT_KEY each time they start:",
    `  codex mcp add toolgrant --url ${url} --bearer-token-env-var AGENT_KEY`,
    `  gemini mcp add --scope user --transport http toolgrant ${url} --header 'Authorization: Bearer \${AGENT_KEY}'`,
    "",
    'Cursor (under "mcpServers" in mcp.json) and VS Code (under "servers"):',
    `  "toolgrant": ${JSON.stringify(server)}`,
  ];
}

export async function keyCreateCommand(
  cli: Cli,
  options: { subject: string; groups?: string[]; admin?: boolean; ttl: string },
): Promise<void> {
  if (parseDuration(options.ttl) === undefined)
    throw invalidFlag("--ttl", options.ttl, "Give a unit, as in 12h or 30d.");
  const key = await (await cli.client()).call("key_create", options);
  const url = `${cli.settings.publicUrl ?? cli.settings.url ?? `http://${DEFAULT_LISTEN}`}/mcp`;
  cli.print({ ...key, url }, ({ id, subject, expiresAt, token }) =>
    [
      `Key ${id} identifies ${escapeLine(subject)} until ${shortTime(expiresAt)}. Its token is shown only now:`,
      "",
      `  ${token}`,
      "",
      ...clientSetupLines(url, token),
    ].join("\n"),
  );
}

export async function keyListCommand(cli: Cli, { search, ...options }: InputOf<"key_list">): Promise<void> {
  const filter = { ...options, search: search && withoutToken(search) };
  cli.print(await (await cli.client()).call("key_list", filter), ({ keys }) => {
    if (keys.length === 0 && (search || options.state)) return "No keys match.";
    if (keys.length === 0) return "There are no keys. Make one with `toolgrant key create --subject NAME`.";
    return table(
      ["ID", "SUBJECT", "GROUPS", "ADMIN", "STATE", "EXPIRES", "MADE"],
      keys.map(({ id, subject, groups, admin, state, held, expiresAt, createdAt }) => [
        id,
        subject,
        groups.join(",") || "-",
        admin ? "yes" : "no",
        held ? "held" : state,
        shortTime(expiresAt),
        shortTime(createdAt),
      ]),
    );
  });
}

export async function keyRevokeCommand(
  cli: Cli,
  idOrToken: string,
  { reason, yes }: { reason?: string; yes?: boolean },
): Promise<void> {
  const client = await cli.client();
  const id = withoutToken(idOrToken);
  if (cli.interactive && cli.settings.url && (await client.call("whoami", {})).keyId === id)
    await cli.confirm("This is the key that you are using, and it cannot be brought back. Go on?", yes);
  const key = await client.call("key_revoke", { id, reason });
  cli.print(key, ({ id, subject }) => `Revoked the key ${id} of ${escapeLine(subject)}.`);
  if (cli.json) return;
  cli.note(`To see its calls: toolgrant calls list --key ${key.id}`);
  if (key.admin) cli.note("It could make other keys and end holds. To see if it did: toolgrant history");
}
