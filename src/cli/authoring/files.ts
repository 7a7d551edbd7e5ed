// Reads and writes files of the config directory. Symlinks are refused, since one could lead a write outside
// it.
import { randomUUID } from "node:crypto";
import type { Stats } from "node:fs";
import { chmod, lstat, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { codeOf, Fault, messageOf } from "../../core/fault.ts";
import { quoted } from "../../core/text/escape.ts";

function cannotWrite(file: string, reason: string): Fault {
  return new Fault(
    "cannot_write",
    `Cannot write ${quoted(file)}: ${reason}`,
    "Fix that and run the command again.",
  );
}

/**
 * Like `lstat`, but returns undefined if nothing is there, and throws if a parent is a symlink or not a
 * folder.
 */
export async function statWithoutSymlinks(dir: string, file: string): Promise<Stats | undefined> {
  const segments = file.split("/");
  let stats: Stats | undefined;
  for (let depth = 1; depth <= segments.length; depth++) {
    if (stats !== undefined && !stats.isDirectory()) {
      const folder = quoted(segments.slice(0, depth - 1).join("/"));
      throw cannotWrite(file, `${folder} is ${stats.isSymbolicLink() ? "a symlink" : "not a folder"}.`);
    }
    try {
      stats = await lstat(join(dir, ...segments.slice(0, depth)));
    } catch (error) {
      if (codeOf(error) === "ENOENT") return undefined;
      throw cannotWrite(file, messageOf(error));
    }
  }
  return stats;
}

/** The text of a file that is about to be replaced; "" if there is none yet. */
export async function readCurrentText(dir: string, file: string): Promise<string> {
  const stats = await statWithoutSymlinks(dir, file);
  if (stats === undefined) return "";
  if (!stats.isFile())
    throw cannotWrite(file, `it is ${stats.isSymbolicLink() ? "a symlink" : "not a file"}.`);
  return readFile(join(dir, file), "utf8").catch((error: unknown) => {
    throw cannotWrite(file, messageOf(error));
  });
}

async function writeTemporary(
  path: string,
  temporary: string,
  text: string,
  old: Stats | undefined,
): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(temporary, text, { flag: "wx", flush: true });
  if (old !== undefined) await chmod(temporary, old.mode);
}

/**
 * Writes every text to a temporary file first and then renames them all, so that a full disk changes no file.
 */
export async function writeConfigFiles(dir: string, files: ReadonlyMap<string, string>): Promise<void> {
  const moves = new Map<string, string>();
  try {
    for (const [file, text] of files) {
      const old = await statWithoutSymlinks(dir, file);
      const path = join(dir, file);
      // Hidden files are never read as manifests, so a watching controller cannot see one that is half
      // written.
      const temporary = join(dirname(path), `.toolgrant-${randomUUID()}`);
      moves.set(temporary, path);
      await writeTemporary(path, temporary, text, old).catch((error: unknown) => {
        throw cannotWrite(file, messageOf(error));
      });
    }
    for (const [temporary, path] of moves) await rename(temporary, path);
  } catch (error) {
    await Promise.allSettled([...moves.keys()].map((temporary) => rm(temporary)));
    throw error;
  }
}

/** Writes the texts that the manifest editor returns, in which "" deletes the file. */
export async function writeEditedFiles(dir: string, texts: ReadonlyMap<string, string>): Promise<void> {
  await writeConfigFiles(dir, new Map([...texts].filter(([, text]) => text !== "")));
  for (const [file, text] of texts) {
    if (text !== "") continue;
    await rm(join(dir, file)).catch((error: unknown) => {
      throw cannotWrite(file, messageOf(error));
    });
  }
}
