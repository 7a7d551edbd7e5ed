// Stand-ins for the services of config-examples/sinks, written from their documentation. Where that is silent, they refuse.

import { startReceiver } from "../support/sinks.ts";
import { slackError } from "../support/slack.ts";

const GUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const STRPTIME = { "%Y": "\\d{4}", "%3N": "\\d{3}", "%6N": "\\d{6}", "%Z": "Z" };

/** The settings of one source type, over Splunk's defaults. */
function propsOf(conf, sourcetype) {
  const stanza = conf.split(/^\[/m).find((part) => part.startsWith(`${sourcetype}]`)) ?? "";
  const settings = [...stanza.matchAll(/^(\w+) = (.*)$/gm)].map(([, name, value]) => [name, value]);
  const defaults = { SHOULD_LINEMERGE: "true", LINE_BREAKER: "([\\r\\n]+)", TRUNCATE: "10000" };
  return { ...defaults, ...Object.fromEntries(settings) };
}

/** What Splunk indexes of a raw body. Its guesses at merging lines and at finding a time are taken to be wrong. */
function toEvents(body, { SHOULD_LINEMERGE, LINE_BREAKER, TRUNCATE, TIME_PREFIX, TIME_FORMAT = "" }) {
  const pieces = body.split(new RegExp(LINE_BREAKER)).filter((piece, index) => piece && index % 2 === 0);
  const time = new RegExp(`^${TIME_FORMAT.replace(/%\d?\w/g, (field) => STRPTIME[field] ?? "\\d\\d")}`);
  return (SHOULD_LINEMERGE === "false" ? pieces : [body]).map((line) => ({
    raw: Buffer.from(line).toString("utf8", 0, Number(TRUNCATE) || undefined),
    time: TIME_PREFIX && time.exec(line.split(new RegExp(TIME_PREFIX))[1])?.[0],
  }));
}

/** An HTTP Event Collector with one token. `isDisabled` gives the newer versions' answer, which is a 400. */
export async function startSplunk({ token, props }) {
  const splunk = { events: [], isDisabled: false };
  const reply = (status, code, text) => [status, {}, JSON.stringify({ text, code })];
  const { origin } = await startReceiver(({ url, headers: { authorization }, body }) => {
    const { pathname, searchParams: query } = new URL(url, origin);
    if (!/^\/services\/collector(\/raw|\/event)?$/.test(pathname)) return 404;
    if (authorization === undefined) return reply(401, 2, "Token is required");
    if (!authorization.startsWith("Splunk ")) return reply(401, 3, "Invalid authorization");
    if (authorization !== `Splunk ${token}`) return reply(403, 4, "Invalid token");
    if (splunk.isDisabled) return reply(400, 22, "Token disabled");
    if (Buffer.byteLength(body) > 1_000_000) return 413;
    if (!pathname.endsWith("/raw")) return reply(400, 12, "Event field is required");
    if (!query.has("channel")) return reply(400, 10, "Data channel is missing");
    if (!GUID.test(query.get("channel"))) return reply(400, 11, "Invalid data channel");
    if ((query.get("index") ?? "main") !== "main") return reply(400, 7, "Incorrect index");
    splunk.events.push(...toEvents(body, propsOf(props, query.get("sourcetype"))));
    return reply(200, 0, "Success");
  });
  return Object.assign(splunk, { origin });
}

/** The logs intake. Only plain text is documented to be one log a line. */
export async function startDatadog({ apiKey }) {
  const logs = [];
  const { origin } = await startReceiver(({ url, headers, body }) => {
    const { pathname, searchParams: query } = new URL(url, origin);
    if (pathname !== "/api/v2/logs") return 404;
    if (headers["dd-api-key"] !== apiKey) return headers["dd-api-key"] ? 403 : 401;
    if (Buffer.byteLength(body) > 5_000_000) return 413;
    const lines = body.split("\n").filter(Boolean);
    if (headers["content-type"] !== "text/plain" || lines.length > 1_000) return 400;
    logs.push(...lines.map((line) => ({ source: query.get("ddsource"), attributes: JSON.parse(line) })));
    return [202, {}, "{}"];
  });
  return { origin, logs };
}

/** Incoming webhooks, one for each channel, which each take one message a second. */
export async function startSlack(...channels) {
  const hooks = channels.map((channel) => ({
    channel,
    path: `/services/T01/B01/${channel}`,
    messages: [],
    at: 0,
  }));
  const { origin, requests } = await startReceiver(({ url, headers, body, at }) => {
    const hook = hooks.find(({ path }) => path === url);
    if (!hook) return [404, {}, "no_service"];
    if (at < hook.at + 1_000) return [429, { "retry-after": "1" }, "rate_limited"];
    const error =
      headers["content-type"] === "application/json" ? slackError(JSON.parse(body)) : "invalid_payload";
    if (error) return [400, {}, error];
    hook.at = at;
    hook.messages.push(JSON.parse(body));
    return [200, {}, "ok"];
  });
  const byChannel = hooks.map(({ channel, path, messages }) => [channel, { url: origin + path, messages }]);
  return { origin, requests, ...Object.fromEntries(byChannel) };
}
