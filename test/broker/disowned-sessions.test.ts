// The ways in which real servers answer a session that they no longer know.
import { expect, test } from "vitest";
import { refusalCode } from "../support/clients.ts";
import { eventually, governedTracker } from "../support/world.ts";

const text = (status, body) => (res) => res.writeHead(status).end(body);
const rpc =
  (status, code, message, withId) =>
  (res, { id }) =>
    res
      .writeHead(status, { "content-type": "application/json" })
      .end(JSON.stringify({ jsonrpc: "2.0", id: withId ? id : null, error: { code, message } }));

/** These prove that the tool did not run, so the call is made again. */
const PROOFS = [
  text(401, "Unauthorized: Session not found"),
  text(403, "Invalid session ID"),
  text(410, "Session has been terminated"),
  text(400, "No active session"),
  rpc(404, -32603, "No session with that id", true),
];
const OTHERS = [
  text(401, ""),
  text(400, "Bad Request"),
  text(410, ""),
  rpc(422, -32001, "Session has expired", true),
  rpc(404, -32001, "Not found", true),
  text(500, "Session not found"),
  text(202, ""),
  rpc(200, -32001, "Session not found", true),
  rpc(200, -32603, "Internal error", false),
  (res) => res.socket.resetAndDestroy(),
];

async function start() {
  const started = await governedTracker({
    upstream: { sdk: 1, stateful: true },
    grant: { tools: ["create_issue"] },
  });
  let titles = 0;
  const write = () => started.agent.call("tracker__create_issue", { key: "PAY-1", title: `t${++titles}` });
  const requests = (method) => started.tracker.requests.filter((request) => request.method === method);
  await write();
  /** From now on, `answer` takes every request of the session that is in use. */
  function disown(answer) {
    const { session } = requests("tools/call").at(-1);
    started.tracker.intercept((message, req, res) => {
      if (req.headers["mcp-session-id"] !== session) return false;
      answer(res, message);
      return true;
    });
  }
  return { ...started, write, requests, disown };
}

test("after an answer that proves that nothing ran, the same call works in a new session", async () => {
  const { world, write, disown } = await start();

  for (const answer of PROOFS) {
    disown(answer);
    expect(refusalCode(await write()), String(PROOFS.indexOf(answer))).toBeUndefined();
  }

  const outcomes = (await world.receipts()).map(({ outcome }) => outcome);
  expect(outcomes).toEqual(["completed", ...PROOFS.flatMap(() => ["failed", "completed"])]);
});

test("after any other answer the call is not sent again, and the next one works", async () => {
  const { write, requests, disown } = await start();

  for (const answer of OTHERS) {
    disown(answer);
    expect(refusalCode(await write())).toBeDefined();
    expect(refusalCode(await write()), String(OTHERS.indexOf(answer))).toBeUndefined();
  }

  expect(requests("tools/call")).toHaveLength(1 + 2 * OTHERS.length);
});

test("a restart that ends the listening stream costs no call, however the old session is answered", async () => {
  const { tracker, write, requests, disown } = await start();
  await eventually(() => requests("GET")).toHaveLength(1);
  const [{ server, transport }] = [...tracker.sessions.values()].slice(-1);
  await server.ping();

  disown(text(500, ""));
  await transport.close();
  await eventually(() => requests("GET").length).toBeGreaterThan(1);

  expect(refusalCode(await write())).toBeUndefined();
  expect(requests("tools/call")).toHaveLength(2);
});

test("a tool's own error, and an outage, leave the session and its state alone", async () => {
  const { tracker, write, requests } = await start();

  tracker.intercept(
    (message, _req, res) =>
      message.method === "tools/call" && rpc(200, -32000, "Session not found", true)(res, message),
  );
  await write();
  tracker.intercept((_message, _req, res) => text(503, "")(res));
  expect(refusalCode(await write())).toBe("upstream_unreachable");
  tracker.intercept(undefined);

  expect(refusalCode(await write())).toBeUndefined();
  expect(new Set(requests("tools/call").map(({ session }) => session)).size).toBe(1);
});

test("a tool that fails with a status or with words that a lost session has too is not run again", async () => {
  const { tracker, write, requests } = await start();
  const answers = [
    rpc(404, -32602, "No such project.", true),
    rpc(410, -32000, "The parent issue was deleted.", true),
    text(408, "The database session has expired."),
    text(422, 'Created, but could not index "Fix invalid session bug".'),
  ];

  for (const answer of answers) {
    tracker.intercept((message, _req, res) => message.method === "tools/call" && answer(res, message));
    await write();
  }

  expect(requests("tools/call")).toHaveLength(1 + answers.length);
  expect(new Set(requests("tools/call").map(({ session }) => session)).size).toBe(1);
});
