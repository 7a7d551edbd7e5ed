// Runs the agent's command as a child process, and forwards signals to it.
import { type ChildProcess, spawn } from "node:child_process";
import { type EventEmitter, once } from "node:events";
import { constants } from "node:os";
import type { Readable, Writable } from "node:stream";
import { codeOf } from "../../core/fault.ts";
import { quoted } from "../../core/text/escape.ts";

const STOP_SIGNALS: NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
/** Without a handler, SIGUSR1 would open Node's debugger on this process, which holds the run's token. */
const FORWARDED_SIGNALS: NodeJS.Signals[] = [...STOP_SIGNALS, "SIGUSR1", "SIGUSR2"];
const KEYBOARD_SIGNALS: NodeJS.Signals[] = ["SIGINT", "SIGQUIT"];

/** The process that runs the command. */
interface ParentProcess {
  cwd: string;
  stdin: Readable & { fd?: number };
  stdout: Writable & { fd?: number };
  stderr: Writable & { fd?: number };
  signals: Pick<EventEmitter, "on" | "off">;
}

export interface Supervisor {
  /**
   * Returns the exit status as a shell would. If `interrupted` has already aborted, the command is not started.
   */
  run(command: string[], env: NodeJS.ProcessEnv): Promise<number>;
  /** Aborts on a stop signal that arrives while no command is running. */
  interrupted: AbortSignal;
  close(): void;
}

/** The child inherits the parent's file descriptors, and so its terminal. A stream without one is piped. */
function spawnChild(
  { cwd, stdin, stdout, stderr }: ParentProcess,
  program: string,
  args: string[],
  env: NodeJS.ProcessEnv,
): ChildProcess {
  const stdio = [stdin, stdout, stderr].map(({ fd }) => fd ?? "pipe");
  const child = spawn(program, args, { cwd, env, stdio });
  // The child may exit without reading its input.
  if (child.stdin) stdin.pipe(child.stdin).on("error", () => {});
  child.stdout?.pipe(stdout, { end: false });
  child.stderr?.pipe(stderr, { end: false });
  return child;
}

/** Handles the parent's signals until `close`, so that none ends it between starting a run and finishing it. */
export function supervise(
  parent: ParentProcess,
  onTerminal: boolean,
  warn: (text: string) => void,
): Supervisor {
  const interruption = new AbortController();
  let child: ChildProcess | undefined;
  function onSignal(signal: NodeJS.Signals): void {
    // A terminal sends keyboard signals to the child as well, and many programs take a second one as "stop at
    // once".
    if (child && !(onTerminal && KEYBOARD_SIGNALS.includes(signal))) child.kill(signal);
    if (!child && STOP_SIGNALS.includes(signal)) interruption.abort(signal);
  }
  for (const signal of FORWARDED_SIGNALS) parent.signals.on(signal, onSignal);
  const exitStatusFor = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

  return {
    interrupted: interruption.signal,
    async run([program = "", ...args], env) {
      if (interruption.signal.aborted) return exitStatusFor(interruption.signal.reason);
      try {
        child = spawnChild(parent, program, args, env);
        const [code, signal] = await once(child, "close");
        return code ?? exitStatusFor(signal);
      } catch (error) {
        const missing = codeOf(error) === "ENOENT";
        warn(`error: Cannot run ${quoted(program)}: ${missing ? "it was not found" : codeOf(error)}.`);
        return missing ? 127 : 126;
      } finally {
        child = undefined;
      }
    },
    close() {
      for (const signal of FORWARDED_SIGNALS) parent.signals.off(signal, onSignal);
    },
  };
}
