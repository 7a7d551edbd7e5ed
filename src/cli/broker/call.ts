import type { JsonObject } from "../../core/json.ts";
import { ownToolName } from "../../core/policy/tool-names.ts";
import type { Cli } from "../context.ts";
import { parseToolArguments } from "../flag-values.ts";
import { findRemote } from "../remote.ts";
import { type BrokerToolResult, toolResultText, withLocalCaller } from "./local-caller.ts";

async function callThroughBroker(
  cli: Cli,
  connector: string,
  name: string,
  args: JsonObject,
): Promise<{ subject: string; reply: BrokerToolResult }> {
  const remote = findRemote(cli.settings);
  if (remote === undefined) {
    const { policy } = await (await cli.client()).local.control.states.current();
    return withLocalCaller(cli, connector, async ({ subject, callTool }) => ({
      subject,
      reply: await callTool(ownToolName(policy, connector, name), args),
    }));
  }
  const { callRemoteTool } = await import("./remote-tools.ts");
  const reply = await callRemoteTool(remote, connector, name, args);
  return { subject: remote.signedIn ? "yourself" : "the holder of TOOLGRANT_TOKEN", reply };
}

export async function callCommand(
  cli: Cli,
  connector: string,
  name: string,
  positionalArgs: string | undefined,
  options: { args?: string },
): Promise<void> {
  const args = parseToolArguments(positionalArgs ?? options.args ?? "{}");
  const { subject, reply } = await callThroughBroker(cli, connector, name, args);

  cli.print(reply, toolResultText);
  const { code, url, grant } = reply._meta?.["toolgrant/error"] ?? {};
  const invocationId = reply._meta?.["toolgrant/receipt"]?.invocationId;
  if (code !== undefined) cli.note(`error: ${code}, calling as ${subject}.`);
  if (code === "not_granted" && cli.settings.token === undefined)
    cli.note("`toolgrant whoami` shows your groups. To call as a key, set TOOLGRANT_TOKEN.");
  if (code === "connection_required" && url !== undefined)
    cli.note(`Link your account at ${url}, or with: toolgrant connections connect ${connector}`);
  // Without a link, the refusal itself names the command.
  if (code === "request_required" && url !== undefined)
    cli.note(`To ask from here: toolgrant request ${grant} --reason TEXT`);
  if (invocationId !== undefined) cli.note(`Receipt: toolgrant calls show ${invocationId}`);
  if (reply.isError) cli.exitWith(1);
}
