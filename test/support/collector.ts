// An OTLP/HTTP collector on 127.0.0.1. It reads only JSON: the interop tests decode both formats with OpenTelemetry's own code.
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { onTestFinished } from "vitest";

const attributesOf = ({ attributes = [] }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** The spans of an export request in JSON, each with its resource. */
export function spansIn({ resourceSpans }) {
  return resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans
      .flatMap(({ spans }) => spans)
      .map((span) => ({ ...span, attributes: attributesOf(span), resource: attributesOf(resource) })),
  );
}

/** `answer(res)` may be changed on the result. `env` has the settings that lead here, and send each span at once. */
export async function startCollector({ protocol = "http/json", tls = undefined, port = 0 } = {}) {
  const collector = { requests: [], answer: (res) => res.end() };
  async function receive(req, res) {
    const sent = await buffer(req);
    const body = req.headers["content-encoding"] === "gzip" ? gunzipSync(sent) : sent;
    collector.requests.push({ path: req.url, headers: req.headers, body });
    await collector.answer(res);
  }
  const listener = (req, res) => receive(req, res).catch(() => res.destroy());
  const server = tls ? createSecureServer(tls, listener) : createServer(listener);
  await once(server.listen(port, "127.0.0.1"), "listening");
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);

  const url = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  return Object.assign(collector, {
    url,
    close,
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: url,
      OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
      OTEL_BSP_SCHEDULE_DELAY: "1",
    },
    spans: () => collector.requests.flatMap(({ body }) => spansIn(JSON.parse(body))),
  });
}
