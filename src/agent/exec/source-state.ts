// The source state tells the broker which code a call came from: the base commit, HEAD and the working tree.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { singleFlight } from "../../concurrency/single-flight.ts";
import { Fault, messageOf } from "../../core/fault.ts";
import { quoted } from "../../core/text/escape.ts";
import { gitIn, summarizeGitError } from "../../io/git/git.ts";
import { resolveRevision } from "../../io/git/refs.ts";
import { findCheckout, readHeadCommit } from "../../io/git/untrusted-checkout.ts";
import { hashWorkTree } from "../../io/git/work-in-progress.ts";

export interface SourceStateReader {
  /** The value of the Toolgrant-Source-State header, read after this call began. Undefined if git cannot tell. */
  read(): Promise<string | undefined>;
  close(): Promise<void>;
}

async function resolveCommit(dir: string, ref: string): Promise<string> {
  const id = await resolveRevision(gitIn(dir), ref).catch((error: unknown) => {
    if (error instanceof Fault) throw error;
    return undefined;
  });
  if (id !== undefined) return id;
  throw new Fault(
    "unknown_ref",
    `There is no commit ${quoted(ref)} here.`,
    "Check --base, or fetch that commit.",
  );
}

/**
 * The base commit is `baseRef`, or else the first HEAD that is read. If git fails, this only warns: the broker
 * decides from the run's role whether a call without a source state is allowed.
 */
export async function openSourceState(
  dir: string,
  baseRef: string | undefined,
  warn: (text: string) => void,
): Promise<SourceStateReader> {
  let lastReason: string | undefined;
  function warnUnavailable(error: unknown): undefined {
    const reason = summarizeGitError(messageOf(error));
    if (reason !== lastReason) warn(`Calls go without a source state: ${reason}.`);
    lastReason = reason;
    return undefined;
  }

  let base = baseRef === undefined ? undefined : await resolveCommit(dir, baseRef);
  const checkout = await findCheckout(dir).catch(warnUnavailable);
  if (checkout === undefined) return { read: async () => undefined, close: async () => {} };
  base ??= await readHeadCommit(checkout).catch(warnUnavailable);
  const scratch = await mkdtemp(join(tmpdir(), "toolgrant-exec-"));
  let reading: Promise<unknown> | undefined;

  const describe = async (): Promise<string> => {
    const head = await readHeadCommit(checkout);
    base ??= head;
    return `base=${base}; head=${head}; tree=${await hashWorkTree(checkout, scratch)}`;
  };
  const read = singleFlight(() => describe().catch(warnUnavailable));
  return {
    read() {
      const state = read();
      reading = state;
      return state;
    },
    async close() {
      await reading;
      await rm(scratch, { recursive: true, force: true });
    },
  };
}
