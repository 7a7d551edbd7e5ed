import { execFile, spawnSync } from "node:child_process";
import { chmodSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const SOURCE = fileURLToPath(new URL("offset-clock.c", import.meta.url));

export const canBuildOffsetClock = () =>
  process.platform === "linux" && spawnSync("cc", ["--version"]).status === 0;

/** Compiles the clock into `dir`. `setClock(seconds)` puts a program that has `env` that far ahead, at once. */
export async function buildOffsetClock(dir) {
  const [library, link] = [join(dir, "offset-clock.so"), join(dir, "offset")];
  await promisify(execFile)("cc", [
    "-shared",
    "-fPIC",
    `-DOFFSET_LINK=${JSON.stringify(link)}`,
    "-o",
    library,
    SOURCE,
  ]);
  // The server may run as another user.
  chmodSync(library, 0o755);
  function setClock(seconds) {
    symlinkSync(String(seconds), `${link}.new`);
    renameSync(`${link}.new`, link);
  }
  return { env: { LD_PRELOAD: library }, setClock };
}
