import { Fault } from "../../../core/fault.ts";

const PATIENCE = 30_000;

/** Gives up on a silent server, with a message. */
export async function answered<Reply>(
  url: string,
  ask: (signal: AbortSignal) => Promise<Reply>,
  interrupted?: AbortSignal,
): Promise<Reply> {
  const timeout = AbortSignal.timeout(PATIENCE);
  try {
    return await ask(interrupted ? AbortSignal.any([timeout, interrupted]) : timeout);
  } catch (error) {
    if (interrupted?.aborted) throw new Fault("cancelled", "Interrupted.", "The command was not started.");
    if (!timeout.aborted) throw error;
    throw new Fault(
      "server_unreachable",
      `No reply from ${url} within ${PATIENCE / 1000} s.`,
      "Check the URL, and that the server runs.",
    );
  }
}
