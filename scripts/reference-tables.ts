// The manual's reference tables, by name. A page has one between `<!-- NAME -->` and `<!-- end -->`.
import type { Command } from "commander";
import { createProgram } from "../src/cli/program.ts";
import { OPERATIONS } from "../src/control/operations/list.ts";
import { createMetrics } from "../src/io/metrics.ts";
import { SETTINGS } from "../src/io/setting-list.ts";
import { createGauges } from "../src/server/gauges.ts";

const code = (text: string): string => `\`${text}\``;

/** The command line, with actions that do nothing. */
export function idleProgram(): Command {
  const silent = { write() {} };
  return createProgram(() => async () => {}, {
    host: { stdout: silent, stderr: silent },
    loadController: Promise.reject,
  });
}

/** Every command that does something itself, by the words that name it. */
export function commandsOf(parent: Command, prefix = ""): [string, Command][] {
  return parent.commands.flatMap((command) =>
    command.commands.length > 0
      ? commandsOf(command, `${prefix}${command.name()} `)
      : [[prefix + command.name(), command]],
  );
}

function commands(): string[][] {
  const rows = commandsOf(idleProgram()).map(([words, command]) => {
    const names = command.registeredArguments.map((argument) => {
      const name = argument.name().toUpperCase() + (argument.variadic ? "…" : "");
      return argument.required ? name : `[${name}]`;
    });
    return [code([words, ...names].join(" ")), `${command.description()}.`];
  });
  return [["Command", "Does"], ...rows];
}

function settings(): string[][] {
  const rows = Object.entries(SETTINGS).map(([name, [meaning, fallback]]) => [
    code(`TOOLGRANT_${name}`),
    fallback ?? "",
    meaning,
  ]);
  return [["Variable", "Default", "Meaning"], ...rows];
}

function metrics(): string[][] {
  const all = createMetrics();
  createGauges(undefined as never, all, undefined as never, true);
  const registered = all.registry.getMetricsAsArray() as {
    name: string;
    help: string;
    labelNames?: string[];
  }[];
  const rows = registered.map(({ name, help, labelNames = [] }) => [
    code(name),
    labelNames.map(code).join(", "),
    help,
  ]);
  return [["Metric", "Labels", "Meaning"], ...rows];
}

function operations(): string[][] {
  const rows = OPERATIONS.map(({ route, name, summary }) => [code(route), code(name), summary]);
  return [["Route", "Operation", "Does"], ...rows];
}

const TABLES: Record<string, () => string[][]> = { commands, settings, metrics, operations };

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
