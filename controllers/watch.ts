import { relative, sep } from "node:path";
import { watch } from "chokidar";
import type { Log } from "../src/io/log.ts";

/** An editor or `git checkout` writes in several steps, so the sync waits until the writes have paused this long. */
const DEBOUNCE = 100;

/** Wakes the sync loop when a file changes. That loop also polls, so a missed event only delays a sync. */
export function watchDirectory(dir: string, log: Log, onChange: () => void): { stop(): Promise<void> } {
  let timer: NodeJS.Timeout | undefined;
  const watcher = watch(dir, {
    ignoreInitial: true,
    followSymlinks: false,
    ignored: (path) =>
      relative(dir, path)
        .split(sep)
        .some((part) => part === "node_modules" || (part.startsWith(".") && part !== ".toolgrantignore")),
  })
    .on("all", () => {
      clearTimeout(timer);
      timer = setTimeout(onChange, DEBOUNCE);
    })
    .on("ready", onChange)
    .on("error", (error) =>
      log.warn({ error }, "Cannot watch part of the directory; polling still covers it."),
    );
  return {
    stop() {
      clearTimeout(timer);
      return watcher.close();
    },
  };
}
