import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { writeFiles } from "./files.ts";

/** A folder that lasts until the running test ends. */
export function temporaryFolder(files = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "toolgrant-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));
  writeFiles(dir, files);
  return dir;
}
