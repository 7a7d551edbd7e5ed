// How the holder of the embedded database serves other processes. Each connection to the lock's socket is one
// session. The holder sends a greeting, and then answers each `Statement` with a `StatementReply`.
import type { Socket } from "node:net";
import { codeOf, Fault, messageOf } from "../../../../core/fault.ts";
import type { Driver, DriverSession, RawResult, Statement } from "../driver.ts";
import { sqlError, storeUnavailable } from "../faults.ts";
import { readMessages, writeMessage } from "./sockets.ts";

// Each connection is one database session. The process that holds the lock sends a greeting, if it shares the
// database, and then answers each `Statement` with a `StatementReply`.

type StatementReply = { answer: RawResult } | { error: { code: string; message: string; hint?: string } };

export async function serveSession(driver: Driver, socket: Socket): Promise<void> {
  let transaction: DriverSession | undefined;
  writeMessage(socket, { protocol: 1 });
  try {
    for await (const statement of readMessages<Statement>(socket)) {
      const session = transaction ?? (await driver.acquire());
      if (statement.begins) transaction = session;
      try {
        // Skip the statement if its client disconnected while waiting for the session: that client has
        // already reported a failure.
        if (socket.readable) writeMessage(socket, await replyTo(session, statement));
      } finally {
        if (!transaction) session.release(false);
      }
    }
  } finally {
    transaction?.release(true);
  }
}

async function replyTo(session: DriverSession, statement: Statement): Promise<StatementReply> {
  try {
    return { answer: await session.run(statement) };
  } catch (error) {
    const hint = error instanceof Fault ? error.hint : undefined;
    return { error: { code: codeOf(error) ?? "XX000", message: messageOf(error), hint } };
  }
}

/**
 * Waits for the holder's greeting. Undefined if the connection ends first, which means that the holder has
 * exited without sharing.
 */
export async function joinSession(socket: Socket, name: string): Promise<DriverSession | undefined> {
  const replies = readMessages<StatementReply>(socket);
  if ((await replies.next()).done) return undefined;
  return {
    async run(statement) {
      writeMessage(socket, statement);
      const { value: reply } = await replies.next();
      if (!reply) throw storeUnavailable(name, "the process that had it open has stopped");
      if ("answer" in reply) return reply.answer;
      const { code, message, hint } = reply.error;
      throw hint === undefined ? sqlError(code, message) : new Fault(code, message, hint);
    },
    release: () => void socket.destroy(),
  };
}
