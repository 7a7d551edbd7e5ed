import type { CallEvent, ResultEvent, RoundEvent } from "../../agent/rounds/events.ts";
import { converse } from "../../agent/rounds/loop.ts";
import { configuredModel } from "../../agent/rounds/model-settings.ts";
import type { ToolClient } from "../../agent/rounds/offer.ts";
import { inProcessClient } from "../../broker/endpoint/in-process-client.ts";
import { Fault } from "../../core/fault.ts";
import { escapeBlock, escapeLine } from "../../core/text/escape.ts";
import { formatCount } from "../../core/text/format.ts";
import { ownClientName } from "../../io/files/packaged.ts";
import { withLocalBroker } from "../broker/local-broker.ts";
import type { Cli } from "../context.ts";
import { onFirstSignal } from "../host.ts";
import { findRemote } from "../remote.ts";

interface AskOptions {
  connectors?: string[];
  tools?: string[];
  model?: string;
  stream: boolean;
}

/**
 * One call in the `--json` output: the fields of its `call` event, and of its `result` event once that arrives.
 */
type CallSummary = Omit<CallEvent & Partial<Omit<ResultEvent, "type">>, "type">;

/** The refusals that come after the call was sent. */
const MAY_HAVE_RUN = ["outcome_unknown", "result_rejected"];
const MAX_EXCERPT_LINES = 12;
const MAX_LINE_LENGTH = 400;

function excerpt(text: string): string[] {
  const lines = text.split(/\r?\n/);
  const shown = lines
    .slice(0, MAX_EXCERPT_LINES)
    .map((line) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line));
  const rest = lines.length - shown.length;
  return rest === 0 ? shown : [...shown, `… ${formatCount(rest, "more line")}; --json shows them`];
}

function progressText(event: RoundEvent): string | undefined {
  if (event.type === "start")
    return `${formatCount(event.tools.length, "tool")}, up to ${formatCount(event.budget, "round")}.`;
  if (event.type === "call") return escapeLine(`→ ${event.name} ${event.arguments}`);
  if (event.type !== "result") return undefined;
  const status = event.code ?? (event.isError ? "error" : "ok");
  const heading = `← ${status}${event.invocationId ? `, receipt ${event.invocationId}` : ""}`;
  return [heading, ...excerpt(event.text).map((line) => `  ${line}`)].join("\n");
}

/** Prints the model's text on stdout as it arrives, and the progress of calls on stderr. */
function createEventPrinter(cli: Cli): { show(event: RoundEvent): void; endLine(): void } {
  let midLine = false;
  const endLine = (): void => {
    if (midLine) cli.host.stdout.write("\n");
    midLine = false;
  };
  return {
    endLine,
    show(event) {
      if (event.type === "text" && !cli.json) {
        cli.host.stdout.write(escapeBlock(event.text));
        midLine = !event.text.endsWith("\n");
        return;
      }
      endLine();
      const progress = progressText(event);
      if (progress !== undefined) cli.note(progress);
    },
  };
}

/**
 * Uses a server, or else a broker in this process. The local broker makes calls as TOOLGRANT_TOKEN's caller, or
 * without a token as the local administrator.
 */
async function withToolClient(
  cli: Cli,
  signal: AbortSignal,
  use: (client: ToolClient) => Promise<void>,
): Promise<void> {
  const remote = findRemote(cli.settings);
  if (remote) return (await import("../broker/remote-tools.ts")).withRemoteTools(remote, { signal }, use);
  const source = { client: ownClientName("cli") };
  return withLocalBroker(cli, (broker, identity) => use(inProcessClient(broker, identity, source, signal)));
}

export async function askCommand(cli: Cli, words: string[], options: AskOptions): Promise<void> {
  const { connectors, tools, stream } = options;
  const model = { ...configuredModel(cli.settings), ...(options.model && { name: options.model }) };
  const messages = [{ role: "user" as const, content: words.join(" ") }];
  const interrupted = new AbortController();
  const { signal } = interrupted;
  const stopHandling = onFirstSignal(cli.host, () =>
    interrupted.abort(
      new Fault("cancelled", "Interrupted.", "`toolgrant calls list` shows the calls that were made."),
    ),
  );
  const printer = createEventPrinter(cli);
  const calls: CallSummary[] = [];
  let budget = 0;

  await withToolClient(cli, signal, async (client) => {
    const rounds = cli.settings.toolRounds;
    for await (const event of converse({
      client,
      model,
      messages,
      connectors,
      tools,
      rounds,
      stream,
      signal,
    })) {
      printer.show(event);
      if (event.type === "start") budget = event.budget;
      if (event.type === "call") calls.push(withoutType(event));
      if (event.type === "result") Object.assign(calls.at(-1) ?? {}, withoutType(event));
      if (event.type !== "done") continue;
      const { answer, spent, incomplete } = event;
      cli.print({ answer, budget, rounds: event.rounds, spent, incomplete, calls }, () => "");
      if (incomplete?.code === "empty" && spent)
        cli.note("The model gave no answer within its rounds. TOOLGRANT_TOOL_ROUNDS allows more.");
      else if (incomplete) cli.note(incomplete.message);
    }
  })
    .catch((error: unknown) => {
      throw withCallsMade(error, calls);
    })
    .finally(() => {
      printer.endLine();
      stopHandling();
    });
}

/** Adds the calls that were made to an error's hint, since asking again starts a model that knows nothing of them. */
function withCallsMade(error: unknown, calls: CallSummary[]): unknown {
  const made = calls.filter(({ code }) => code === undefined || MAY_HAVE_RUN.includes(code));
  if (!(error instanceof Fault) || made.length === 0) return error;
  const names = escapeLine([...new Set(made.map(({ name }) => name))].join(", "));
  const warning = `The model had already sent ${formatCount(made.length, "call")} (${names}), which asking again may repeat.`;
  return new Fault(error.code, error.message, `${error.hint} ${warning}`);
}

function withoutType<Event extends RoundEvent>({ type: _type, ...fields }: Event): Omit<Event, "type"> {
  return fields;
}
