import { createBroker } from "../../broker/broker.ts";
import { Fault } from "../../core/fault.ts";
import type { JsonObject } from "../../core/json.ts";
import { inertBlock } from "../../core/text/inert.ts";
import { createLog } from "../../io/log.ts";
import { createMetrics } from "../../io/metrics.ts";
import type { Cli } from "../context.ts";
import { onFirstSignal } from "../signals.ts";
import { argumentsOf } from "../values.ts";

/** As the broker has shaped it. */
interface Reply {
  content?: { type: string; text?: string; resource?: { text?: string } }[];
  isError?: boolean;
  _meta?: { "toolgrant/error"?: { code: string }; "toolgrant/receipt"?: { invocationId: string } };
}

function replyText({ content = [] }: Reply): string {
  const blocks = content.map(
    ({ type, text, resource }) => text ?? resource?.text ?? `[${type}; --json shows it]`,
  );
  return inertBlock(blocks.join("\n"));
}

export async function call(
  cli: Cli,
  connector: string,
  name: string,
  given: string | undefined,
  options: { args?: string },
): Promise<void> {
  const args: JsonObject = argumentsOf(given ?? options.args ?? "{}");
  const client = await cli.client();
  const { control, actor } = client.local;
  const broker = await createBroker(control, createLog("error"), createMetrics());
  const { token } = cli.settings;
  const identity = token === undefined ? actor : await broker.identify(token);
  let cancelled = false;
  const stopHandling = onFirstSignal(() => {
    cancelled = true;
    cli.note("Waiting to record the outcome. Interrupt again to leave it unresolved.");
  });
  const reply: Reply | undefined =
    identity &&
    (await broker.callTool({ identity, connector, name, arguments: args, isCancelled: () => cancelled }));
  await broker.drain();
  stopHandling();
  if (identity === undefined || reply === undefined) {
    throw new Fault(
      "unauthorized",
      "TOOLGRANT_TOKEN is not a live key.",
      "Make one with `toolgrant key create`.",
    );
  }

  cli.print(reply, replyText);
  const code = reply._meta?.["toolgrant/error"]?.code;
  const invocationId = reply._meta?.["toolgrant/receipt"]?.invocationId;
  if (code !== undefined) cli.note(`error: ${code}, calling as ${identity.subject}.`);
  if (code === "not_granted" && token === undefined) cli.note("To call as a key, set TOOLGRANT_TOKEN.");
  if (invocationId !== undefined) cli.note(`Receipt: toolgrant calls show ${invocationId}`);
  if (reply.isError) cli.exitWith(1);
}
