import type { Socket } from "node:net";
import { codeOf, Fault, messageOf } from "../../../../core/fault.ts";
import type { Answer, Driver, Session, Statement } from "../driver.ts";
import { sqlError, unavailable } from "../faults.ts";
import { readMessages, writeMessage } from "./sockets.ts";

/* One connection is one session. A holder that shares greets it, then answers each Statement with a Reply. */

type Reply = { answer: Answer } | { error: { code: string; message: string; hint?: string } };

export async function serveSession(driver: Driver, socket: Socket): Promise<void> {
  let transaction: Session | undefined;
  writeMessage(socket, { protocol: 1 });
  try {
    for await (const statement of readMessages<Statement>(socket)) {
      const session = transaction ?? (await driver.acquire());
      if (statement.begins) transaction = session;
      try {
        // A client that gave up while it waited for its turn has reported a failure.
        if (socket.readable) writeMessage(socket, await replyTo(session, statement));
      } finally {
        if (!transaction) session.release(false);
      }
    }
  } finally {
    transaction?.release(true);
  }
}

async function replyTo(session: Session, statement: Statement): Promise<Reply> {
  try {
    return { answer: await session.run(statement) };
  } catch (error) {
    const hint = error instanceof Fault ? error.hint : undefined;
    return { error: { code: codeOf(error) ?? "XX000", message: messageOf(error), hint } };
  }
}

/** Waits for the greeting. Undefined when the connection ends first: the holder has left without sharing. */
export async function joinSession(socket: Socket, name: string): Promise<Session | undefined> {
  const replies = readMessages<Reply>(socket);
  if ((await replies.next()).done) return undefined;
  return {
    async run(statement) {
      writeMessage(socket, statement);
      const { value: reply } = await replies.next();
      if (!reply) throw unavailable(name, "the process that had it open has stopped");
      if ("answer" in reply) return reply.answer;
      const { code, message, hint } = reply.error;
      throw hint === undefined ? sqlError(code, message) : new Fault(code, message, hint);
    },
    release: () => void socket.destroy(),
  };
}
