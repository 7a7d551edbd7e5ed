import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { createHttpServer } from "../../../src/io/http/server.ts";

test.each(
  [
    ["NOT HTTP\r\n\r\n", /^HTTP\/1.1 400 /],
    [`GET / HTTP/1.1\r\nhost: a\r\nx: ${"a".repeat(300_000)}\r\n\r\n`, /^HTTP\/1.1 431 .*256 KiB/s],
  ].map(([request, answer]) => ({ request, answer })),
)("a request that cannot be parsed gets an answer, and is not handled (%#)", async ({ request, answer }) => {
  const server = createHttpServer({}, (_req, res) => res.end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const socket = connect(server.address().port, "127.0.0.1");
  socket.write(request);
  expect(await text(socket)).toMatch(answer);
});
