// Generates the manual's reference tables. A page holds one between `<!-- NAME -->` and `<!-- end -->`.
import { EventEmitter } from "node:events";
import { Readable, Writable } from "node:stream";
import type { Command } from "commander";
import type { Host } from "../src/cli/host.ts";
import { createProgram } from "../src/cli/program.ts";
import { OPERATIONS } from "../src/control/operations/list.ts";
import { createMetrics } from "../src/io/metrics.ts";
import { SETTINGS } from "../src/io/setting-list.ts";
import { createGauges } from "../src/server/gauges.ts";

/** A header row, then the other rows. */
type Table = string[][];

const code = (text: string): string => `\`${text}\``;

/** A host with no environment, input or signals, which discards all output. */
function silentHost(): Host {
  const discard = new Writable({ write: (_chunk, _encoding, done) => done() });
  return {
    env: {},
    cwd: ".",
    stdin: Readable.from([]),
    stdout: discard,
    stderr: discard,
    signals: new EventEmitter(),
    ownsProcess: false,
  };
}

/** The real command definitions with actions that do nothing, for listing commands and parsing arguments. */
export function idleProgram(): Command {
  const doNothing = async (): Promise<void> => {};
  return createProgram(() => doNothing, {
    host: silentHost(),
    loadController: () => Promise.reject(new Error("An idle program starts no controller.")),
  });
}

/** Every command that has no subcommands, with its full name, such as "calls list". */
export function leafCommands(parent: Command, prefix = ""): [string, Command][] {
  return parent.commands.flatMap((command) =>
    command.commands.length > 0
      ? leafCommands(command, `${prefix}${command.name()} `)
      : [[prefix + command.name(), command]],
  );
}

/** Every metric that toolgrant defines, including the gauges that only a controller reports. */
export function listMetrics(): { name: string; help: string; labelNames?: string[] }[] {
  const metrics = createMetrics();
  // The gauges use the database and the log only during a scrape, and none happens here.
  createGauges(undefined as never, metrics, undefined as never, true);
  return metrics.registry.getMetricsAsArray();
}

function commandTable(): Table {
  const rows = leafCommands(idleProgram()).map(([fullName, command]) => {
    const placeholders = command.registeredArguments.map((argument) => {
      const name = argument.name().toUpperCase() + (argument.variadic ? "…" : "");
      return argument.required ? name : `[${name}]`;
    });
    return [code([fullName, ...placeholders].join(" ")), `${command.description()}.`];
  });
  return [["Command", "Does"], ...rows];
}

function settingTable(): Table {
  const rows = Object.entries(SETTINGS).map(([name, [meaning, fallback]]) => [
    code(`TOOLGRANT_${name}`),
    fallback ?? "",
    meaning,
  ]);
  return [["Variable", "Default", "Meaning"], ...rows];
}

function metricTable(): Table {
  const rows = listMetrics().map(({ name, help, labelNames = [] }) => [
    code(name),
    labelNames.map(code).join(", "),
    help,
  ]);
  return [["Metric", "Labels", "Meaning"], ...rows];
}

function operationTable(): Table {
  const rows = OPERATIONS.map(({ route, name, summary }) => [code(route), code(name), summary]);
  return [["Route", "Operation", "Does"], ...rows];
}

const TABLES: Record<string, () => Table> = {
  commands: commandTable,
  settings: settingTable,
  metrics: metricTable,
  operations: operationTable,
};

/** Returns the Markdown page with each of its marked tables generated afresh. */
export function withTables(page: string): string {
  return page.replace(
    /(<!-- (\w+) -->\n).*?(<!-- end -->)/gs,
    (_, start: string, name: string, end: string) => {
      const [header = [], ...rows] = TABLES[name]?.() ?? [];
      const lines = [header, header.map(() => "---"), ...rows].map(
        (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`,
      );
      return `${start}\n${lines.join("\n")}\n\n${end}`;
    },
  );
}
