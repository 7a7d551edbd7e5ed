import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export function findProgram(name) {
  const folders = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** Whether to run a test that needs this program. CI always does, so that a missing one fails there. */
export function has(name) {
  if (process.env.CI || findProgram(name)) return true;
  console.warn(`${name} is not installed, so the tests that need it are skipped.`);
  return false;
}
