import type { JsonObject } from "../../core/json.ts";
import { ownToolName } from "../../core/policy/tool-names.ts";
import type { Cli } from "../context.ts";
import { parseToolArguments } from "../flag-values.ts";
import { type BrokerToolResult, toolResultText, withLocalCaller } from "./local-caller.ts";

async function callThroughBroker(
  cli: Cli,
  connector: string,
  name: string,
  args: JsonObject,
): Promise<{ subject: string; reply: BrokerToolResult }> {
  if (cli.settings.url === undefined) {
    const { policy } = await (await cli.client()).local.control.states.current();
    return withLocalCaller(cli, connector, async ({ subject, callTool }) => ({
      subject,
      reply: await callTool(ownToolName(policy, connector, name), args),
    }));
  }
  const { callRemoteTool } = await import("./remote-tools.ts");
  const reply = await callRemoteTool(cli.settings, connector, name, args);
  return { subject: "the holder of TOOLGRANT_TOKEN", reply };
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
  const code = reply._meta?.["toolgrant/error"]?.code;
  const invocationId = reply._meta?.["toolgrant/receipt"]?.invocationId;
  if (code !== undefined) cli.note(`error: ${code}, calling as ${subject}.`);
  if (code === "not_granted" && cli.settings.token === undefined)
    cli.note("To call as a key, set TOOLGRANT_TOKEN.");
  if (invocationId !== undefined) cli.note(`Receipt: toolgrant calls show ${invocationId}`);
  if (reply.isError) cli.exitWith(1);
}
