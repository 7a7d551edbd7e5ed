// Adds files to TOOLGRANT_SECRETS_DIR. None that is there is ever replaced.
import { randomUUID } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { link, lstat, mkdir, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { codeOf, Fault } from "../../core/fault.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { readPrivateFile } from "./private-file.ts";
import { contains, workTree } from "./source.ts";

const SET_FOLDER =
  "Nothing was written. Set it to a folder outside the config repository, and run this again.";

function holds(path: string, secret: string | undefined): boolean {
  const file = readPrivateFile(path);
  return "text" in file && file.text.trim() === secret;
}

/** Whether there is no such file, or it already holds this secret. */
export async function isSecretFileFree(
  folder: string | undefined,
  name: string,
  secret: string | undefined,
): Promise<boolean> {
  if (folder === undefined) return true;
  const path = join(folder, name);
  return (await lstat(path).catch(() => undefined)) === undefined || holds(path, secret);
}

/** Like `realpath`, for a folder that may not exist yet. */
function futureRealPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(futureRealPath(dirname(path)), basename(path));
}

/** The file is linked into place, so it never appears half-written and cannot replace another. */
async function createSecretFile(path: string, secret: string): Promise<void> {
  const temporary = join(dirname(path), `.toolgrant-${randomUUID()}`);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  try {
    await writeFile(temporary, secret, { flag: "wx", mode: 0o600, flush: true });
    await link(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
}

/** Writes secrets by file name, with mode 600. Throws the Fault `secret_unavailable`. */
export async function createSecretFiles(
  secrets: ReadonlyMap<string, string>,
  folder: string | undefined,
  configDir: string,
): Promise<void> {
  if (secrets.size === 0) return;
  const refuse = (problem: string, hint: string): Fault =>
    new Fault(
      "secret_unavailable",
      `There are secrets to store, and TOOLGRANT_SECRETS_DIR ${problem}.`,
      hint,
    );
  if (folder === undefined) throw refuse("is not set", SET_FOLDER);
  const tree = workTree(configDir);
  if (contains(tree, join(futureRealPath(folder), "file")))
    throw refuse(
      `is inside the config repository ${escapeLine(tree)}, where they could be committed`,
      SET_FOLDER,
    );

  for (const [name, secret] of secrets) {
    const path = join(folder, name);
    if (holds(path, secret)) continue;
    await createSecretFile(path, secret).catch((error: unknown) => {
      throw refuse(
        `cannot be written to (${codeOf(error)})`,
        "Make it a folder of your own, and run this again.",
      );
    });
  }
}
