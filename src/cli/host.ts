import type { EventEmitter } from "node:events";
import type { Readable, Writable } from "node:stream";

/** What a real process's streams have, and those of a test may lack. */
interface StandardStream {
  fd?: number;
  isTTY?: boolean;
  columns?: number;
}

/** The process as a command sees it. `main.ts` hands in the real one, and tests hand in their own. */
export interface Host {
  env: NodeJS.ProcessEnv;
  /** The working directory, against which paths in flags are resolved. It may itself be relative. */
  cwd: string;
  stdin: Readable & StandardStream;
  stdout: Writable & StandardStream;
  stderr: Writable & StandardStream;
  /** Emits signals by name, as `process` does. */
  signals: Pick<EventEmitter, "on" | "off">;
  /** False if other commands run in the same process. A server then sets no V8 flag and reports no process metrics. */
  ownsProcess: boolean;
}

/**
 * Calls `handle` on the first SIGTERM or SIGINT and then stops listening, so that a second signal ends the
 * process at once. Returns a function that stops listening sooner.
 */
export function onFirstSignal({ signals }: Host, handle: (signal: string) => void): () => void {
  const stop = (): void => void signals.off("SIGTERM", received).off("SIGINT", received);
  function received(signal: string): void {
    stop();
    handle(signal);
  }
  signals.on("SIGTERM", received).on("SIGINT", received);
  return stop;
}
