import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * A server for a Sink to POST to. A test may replace its `answer(request, response)`, which returns a status, or
 * `[status, headers, body]`, or nothing to leave the request open. A request's `records` are the lines of its body.
 */
export async function startReceiver(answer = () => 200) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming).catch(() => undefined);
    if (body === undefined) return;
    const records = body.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
    const request = { url: incoming.url, headers: incoming.headers, body, records, at: Date.now() };
    requests.push(request);
    const [status, headers, reply] = [await receiver.answer(request, response)].flat();
    request.status = status;
    if (status) response.writeHead(status, headers).end(reply);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const receiver = {
    origin,
    url: `${origin}/ingest`,
    answer,
    requests,
    /** Those that it has accepted, repeats included, of one type or of all. */
    records: (type = undefined) =>
      requests
        .flatMap(({ status, records }) => (status < 300 ? records : []))
        .filter((record) => type === undefined || record.type === type),
  };
  return receiver;
}
