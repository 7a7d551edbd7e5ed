import type { Command } from "commander";
import type { Colors } from "picocolors/types.js";
import type { Settings } from "../io/settings.ts";
import type { Client } from "./client.ts";
import type { Host } from "./host.ts";

/** What a command is handed. */
export interface Cli {
  host: Host;
  /** The config directory, absolute. */
  dir: string;
  json: boolean;
  settings: Settings;
  /** For stdout; plain when that is not a terminal. */
  colors: Colors;
  /** Whether a person can be asked: stdin and stderr are terminals. */
  interactive: boolean;
  /** The command's result, on stdout: `data` under `--json`, else the view, which must be inert. */
  print<Data>(data: Data, view: (data: Data) => string): void;
  /** Progress, warnings and next steps, on stderr. Made inert here. */
  note(text: string): void;
  /** Returns on `yes` or the person's consent. Otherwise throws, naming `--yes` if nobody could be asked. */
  confirm(question: string, yes: boolean | undefined): Promise<void>;
  /**
   * The server at TOOLGRANT_URL, or else the database, opened on first use. A command that keeps running shares
   * the embedded one. One that `serves` is itself a server, and never the client of another.
   */
  client(options?: { share: boolean; serves?: true }): Promise<Client>;
  /** 1: an error that the command has already shown. 2: there are differences. Only `exec` gives others. */
  exitWith(code: number): void;
}

/** Receives the command's arguments, then its options, as commander gives them. */
type Handler = (cli: Cli, ...input: never[]) => Promise<void>;

/** Makes a commander action that loads its module only when it runs, which keeps start-up short. */
export type Lazily = (load: () => Promise<Handler>) => (this: Command, ...input: unknown[]) => Promise<void>;
