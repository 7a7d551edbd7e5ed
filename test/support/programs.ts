import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export function findProgram(name) {
  const folders = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** Whether to run a test that needs this program. CI always does, so that a missing one fails there. */
export function has(name, isInstalled = findProgram(name) !== undefined) {
  if (process.env.CI || isInstalled) return true;
  console.warn(`${name} is not installed, so the tests that need it are skipped.`);
  return false;
}

/** The first `python3` or `python` that is at least 3.10. It is run, since macOS has a stub and pyenv has shims. */
export function findPython() {
  const check = "import sys; assert sys.version_info >= (3, 10); print(sys.executable)";
  return ["python3", "python"]
    .map((name) => spawnSync(name, ["-c", check], { encoding: "utf8" }))
    .find(({ status }) => status === 0)
    ?.stdout.trim();
}
