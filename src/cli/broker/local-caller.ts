// Lists and calls one Connector's tools through a broker in this process, for `call` and `check`.
import type { JsonObject } from "../../core/json.ts";
import { escapeBlock } from "../../core/text/escape.ts";
import { ownClientName } from "../../io/files/packaged.ts";
import type { Cli } from "../context.ts";
import { onFirstSignal } from "../host.ts";
import { throwUnauthorized, withLocalBroker } from "./local-broker.ts";

/** The parts of the broker's `tools/call` result that commands read. */
export interface BrokerToolResult {
  content?: { type: string; text?: string; resource?: { text?: string } }[];
  isError?: boolean;
  _meta?: {
    "toolgrant/error"?: { code: string; url?: string; grant?: string };
    "toolgrant/receipt"?: { invocationId: string };
  };
}

export interface ConnectorCaller {
  subject: string;
  listTools(): Promise<JsonObject[]>;
  callTool(name: string, args: JsonObject): Promise<BrokerToolResult>;
}

export function toolResultText({ content = [] }: BrokerToolResult): string {
  const blocks = content.map(
    ({ type, text, resource }) => text ?? resource?.text ?? `[${type}; --json shows it]`,
  );
  return escapeBlock(blocks.join("\n"));
}

/** The first interrupt cancels a call that is not yet sent upstream, and waits for the outcome of one that is. */
export async function withLocalCaller<T>(
  cli: Cli,
  connector: string,
  use: (caller: ConnectorCaller) => Promise<T>,
): Promise<T> {
  const client = ownClientName("cli");
  let cancelled = false;
  const isCancelled = (): boolean => cancelled;
  let stopHandling: (() => void) | undefined;
  return withLocalBroker(
    cli,
    (broker, identity) => {
      stopHandling = onFirstSignal(cli.host, () => {
        cancelled = true;
        cli.note("Waiting to record the outcome. Interrupt again to leave it unresolved.");
      });
      return use({
        subject: identity.subject,
        listTools: () => broker.listTools(identity, connector),
        callTool: async (name, args) =>
          (await broker.callTool({ identity, connector, name, arguments: args, client, isCancelled })) ??
          throwUnauthorized(),
      });
    },
    connector,
  ).finally(() => stopHandling?.());
}
