// The keyring's file: one base64 key on each line, newest first.
import { createHmac, randomBytes } from "node:crypto";
import { existsSync, linkSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeOf, Fault, messageOf } from "../../core/fault.ts";
import type { Settings } from "../settings.ts";
import { readPrivateFile } from "./private-file.ts";

export interface EncryptionKey {
  /** Identifies the key without revealing anything about its bytes. */
  id: string;
  bytes: Buffer;
}

export const MAKE_KEY_COMMAND = "`(umask 077; openssl rand -base64 32 > FILE)`";

export function keyFilePath({ keyFile, home }: Pick<Settings, "keyFile" | "home">): string {
  return keyFile ?? join(home, "keyring");
}

export function keyringFault(message: string, hint: string): Fault {
  return new Fault("keyring_unavailable", message, hint);
}

/** Returns the keys, newest first. Throws the Fault `keyring_unavailable`. */
export function readKeyFile(path: string): [EncryptionKey, ...EncryptionKey[]] {
  if (!existsSync(path)) {
    throw keyringFault(
      `The key file ${path} does not exist, or cannot be reached.`,
      `Restore it: stored credentials cannot be read without it. For a new installation, make one with ${MAKE_KEY_COMMAND}.`,
    );
  }
  const file = readPrivateFile(path);
  if ("problem" in file) throw keyringFault(`The key file ${path} ${file.problem}.`, file.hint);

  const hint = `Each line holds 32 bytes in base64, as written by ${MAKE_KEY_COMMAND}.`;
  const [newest, ...older] = file.text.split("\n").flatMap((line, index) => {
    const text = line.split("#", 1)[0]?.trim();
    if (!text) return [];
    if (!/^[\w+/-]{43}=?$/.test(text)) throw keyringFault(`Line ${index + 1} of ${path} is not a key.`, hint);
    const bytes = Buffer.from(text, "base64");
    return [{ id: createHmac("sha256", bytes).update("toolgrant key id").digest("hex").slice(0, 16), bytes }];
  });
  if (!newest) throw keyringFault(`The key file ${path} holds no key.`, hint);
  return [newest, ...older];
}

/**
 * Creates the file with one new key, unless it exists. It is written under another name and then linked into
 * place, so it never appears half-written, and if processes race, the first one's key is kept.
 */
export function createKeyFile(path: string): void {
  if (existsSync(path)) return;
  const temporary = `${path}.${randomBytes(6).toString("hex")}`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(temporary, `${randomBytes(32).toString("base64")}\n`, {
      flag: "wx",
      mode: 0o600,
      flush: true,
    });
    linkSync(temporary, path);
  } catch (error) {
    if (codeOf(error) !== "EEXIST" || !existsSync(path))
      throw keyringFault(
        `Cannot create ${path}: ${messageOf(error)}.`,
        "Set TOOLGRANT_HOME to a folder of your own.",
      );
  } finally {
    if (existsSync(temporary)) rmSync(temporary);
  }
}
