import { closeSync, constants, fstatSync, openSync, readFileSync, type Stats } from "node:fs";
import { codeOf, messageOf } from "../../core/fault.ts";
import { escapeLine } from "../../core/text/escape.ts";

export const MAX_SECRET_BYTES = 65_536;
/** What Kubernetes gives a secret mount, so that the pod's group can read it. */
const MOUNTED_MODE = 0o440;

/**
 * Why a secret cannot be read. `problem` completes a sentence that the caller begins: "The key file /run/key"
 * + "does not exist".
 */
export type SecretProblem = { problem: string; hint: string };
export type PrivateFile = { text: string; stats: Stats };

/**
 * Reads a small file, provided that other users cannot. Every check is made on the open descriptor, so the
 * file cannot be swapped between the check and the read.
 */
export function readPrivateFile(path: string): PrivateFile | SecretProblem {
  let descriptor: number | undefined;
  try {
    // Without O_NONBLOCK, opening a FIFO waits for a writer.
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
    const stats = fstatSync(descriptor);
    return checkStats(path, stats) ?? { text: readFileSync(descriptor, "utf8"), stats };
  } catch (error) {
    return unreadableProblem(error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function unreadableProblem(error: unknown): SecretProblem {
  if (codeOf(error) === "ENOENT") return { problem: "does not exist", hint: "Create it, with mode 600." };
  return {
    problem: `cannot be read (${codeOf(error) ?? messageOf(error)})`,
    hint: "Make it a regular file that the user who runs toolgrant can reach and read.",
  };
}

function checkStats(path: string, stats: Stats): SecretProblem | undefined {
  const mode = stats.mode & 0o777;
  if (!stats.isFile())
    return { problem: "is not a regular file", hint: "Replace it with one, with mode 600." };
  if (mode & 0o077 && mode !== MOUNTED_MODE) {
    return {
      problem: `is open to other users (mode ${mode.toString(8)})`,
      hint: `Run \`chmod 600 ${shellQuote(path)}\`. In Kubernetes, mount it with defaultMode 0440.`,
    };
  }
  if (stats.size > MAX_SECRET_BYTES)
    return { problem: "is larger than 64 KiB", hint: "Check that it is the right file." };
  return undefined;
}

function shellQuote(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${escapeLine(text).replaceAll("'", "'\\''")}'`;
}
