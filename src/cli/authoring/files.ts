import { randomUUID } from "node:crypto";
import type { Stats } from "node:fs";
import { chmod, lstat, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { codeOf, Fault, messageOf } from "../../core/fault.ts";
import { quoted } from "../../core/text/inert.ts";

function unwritable(file: string, reason: string): Fault {
  return new Fault(
    "cannot_write",
    `Cannot write ${quoted(file)}: ${reason}`,
    "Fix that and run the command again.",
  );
}

/** What is at `file`, itself perhaps a symlink. Throws if the way to it leads through one. */
export async function entryAt(dir: string, file: string): Promise<Stats | undefined> {
  const segments = file.split("/");
  let entry: Stats | undefined;
  for (let depth = 1; depth <= segments.length; depth++) {
    if (entry !== undefined && !entry.isDirectory()) {
      const folder = quoted(segments.slice(0, depth - 1).join("/"));
      throw unwritable(file, `${folder} is ${entry.isSymbolicLink() ? "a symlink" : "not a folder"}.`);
    }
    try {
      entry = await lstat(join(dir, ...segments.slice(0, depth)));
    } catch (error) {
      if (codeOf(error) === "ENOENT") return undefined;
      throw unwritable(file, messageOf(error));
    }
  }
  return entry;
}

/** The text of a file that is about to be replaced; "" if there is none yet. */
export async function currentText(dir: string, file: string): Promise<string> {
  const entry = await entryAt(dir, file);
  if (entry === undefined) return "";
  if (!entry.isFile())
    throw unwritable(file, `it is ${entry.isSymbolicLink() ? "a symlink" : "not a file"}.`);
  return readFile(join(dir, file), "utf8").catch((error: unknown) => {
    throw unwritable(file, messageOf(error));
  });
}

async function writeBeside(
  path: string,
  temporary: string,
  text: string,
  old: Stats | undefined,
): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(temporary, text, { flag: "wx", flush: true });
  if (old !== undefined) await chmod(temporary, old.mode);
}

/** Writes every file beside its place before it moves any, so that a full disk changes none. */
export async function writeAll(dir: string, files: ReadonlyMap<string, string>): Promise<void> {
  const moves = new Map<string, string>();
  try {
    for (const [file, text] of files) {
      const old = await entryAt(dir, file);
      const path = join(dir, file);
      // Hidden, so that a watching controller never reads half of it.
      const temporary = join(dirname(path), `.toolgrant-${randomUUID()}`);
      moves.set(temporary, path);
      await writeBeside(path, temporary, text, old).catch((error: unknown) => {
        throw unwritable(file, messageOf(error));
      });
    }
    for (const [temporary, path] of moves) await rename(temporary, path);
  } catch (error) {
    await Promise.allSettled([...moves.keys()].map((temporary) => rm(temporary)));
    throw error;
  }
}
