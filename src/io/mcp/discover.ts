// Discovery: lists all of a server's tools, within fixed limits, and builds a catalog from them.

import { buildCatalog } from "../../core/catalog/build.ts";
import type { Catalog } from "../../core/catalog/catalog.ts";
import { ExactNumber } from "../../core/exact-number.ts";
import {
  arrayOrEmpty,
  isJsonObject,
  type JsonObject,
  objectOrEmpty,
  replaceScalars,
} from "../../core/json.ts";
import { discoveryLimits, FIXED_LIMITS, MAX_STRICT_TOOLS } from "../../core/manifest/limits.ts";
import { formatDuration } from "../../core/text/duration.ts";
import { formatCount } from "../../core/text/format.ts";
import { buildRequest, type Channel } from "./channel.ts";
import type { UpstreamEndpoint } from "./endpoint.ts";
import type { UpstreamFailure } from "./exchange.ts";
import type { Handshaker, TimeLimit } from "./handshake.ts";
import { asFailure, refusedProblem, replyProblem, SHUTTING_DOWN, unreachableProblem } from "./problem.ts";
import { INVALID_PARAMS, type UpstreamReply } from "./reply.ts";
import { sendOnce } from "./request.ts";

export type DiscoveryResult = { kind: "catalog"; catalog: Catalog } | UpstreamFailure;

const { discoveryBytes, discoveryPages } = FIXED_LIMITS;
const FEWER_TOOLS = "Have the server list fewer tools, for instance by a narrower URL or credential.";
const SERVER_FAULT = "This is a fault of the server. Report it to whoever runs it.";
const TOO_LARGE = refusedProblem(
  `The listing is over the limit of ${discoveryBytes / 2 ** 20} MiB.`,
  FEWER_TOOLS,
);
/** A shorter secret is not searched for, because it could match an ordinary word. */
const MIN_SECRET_LENGTH = 6;

function serverFault(message: string): UpstreamFailure {
  return asFailure(refusedProblem(message, SERVER_FAULT));
}

const nameOf = (tool: unknown): unknown => objectOrEmpty(tool).name;

/** A server that ends its listing with an empty cursor refuses that cursor, or takes it for the start. */
function isPastTheEnd(reply: UpstreamReply, listed: unknown[]): boolean {
  if (reply.kind !== "result") return reply.kind === "rpc-error" && reply.code === INVALID_PARAMS;
  const names = new Set(listed.map(nameOf));
  const page = arrayOrEmpty(reply.result.tools);
  return page.length > 0 && page.every((tool) => names.has(nameOf(tool)));
}

/** Reads every page of `tools/list`. Returns all the raw tools or a failure, never a partial list. */
async function listAllTools(
  channel: Channel,
  { maxTools, strict }: { maxTools: number; strict: boolean },
  timeLimit: TimeLimit,
): Promise<unknown[] | UpstreamFailure> {
  const { deadline, signal, timeoutProblem } = timeLimit;
  const tools: unknown[] = [];
  const cursors = new Set<string>();
  let params: JsonObject = {};
  let bytes = discoveryBytes;
  while (cursors.size < discoveryPages) {
    const limits = { deadline, signal, bytes, silenceTime: Number.POSITIVE_INFINITY };
    const reply = await sendOnce(channel, buildRequest(channel, "tools/list", params), limits);
    if (params.cursor === "" && isPastTheEnd(reply, tools)) return tools;
    if (reply.kind !== "result") {
      const asked = { method: "tools/list", url: channel.url };
      return asFailure(replyProblem(reply, asked, { time: timeoutProblem, bytes: TOO_LARGE }));
    }
    const { tools: page, nextCursor: cursor = null, resultType } = reply.result;
    if (!Array.isArray(page) || (resultType ?? "complete") !== "complete")
      return serverFault("The server answered tools/list without a list of tools.");
    if (tools.length + page.length > maxTools) {
      const message = `The server lists more than ${formatCount(maxTools, "tool")}, the limit \`tools\`.`;
      const isFixed = strict && maxTools === MAX_STRICT_TOOLS;
      const hint = isFixed
        ? "TOOLGRANT_STRICT allows no more."
        : "Raise `limits.tools` in the Connector. Or:";
      return asFailure(refusedProblem(message, `${hint} ${FEWER_TOOLS}`));
    }
    // A tool's digest is that of its canonical JSON, in which every number is a float.
    for (const tool of page)
      tools.push(replaceScalars(tool, (one) => (one instanceof ExactNumber ? Number(one) : one)));
    // Servers written in languages without optional strings end with an empty cursor. MCP 2026 says that it is
    // a cursor like any other, so there it is followed, once.
    if (cursor === null || (cursor === "" && (!channel.modern || cursors.has("")))) return tools;
    if (typeof cursor !== "string") return serverFault("The server gave a cursor that is not text.");
    if (cursors.has(cursor))
      return serverFault("The server repeated a cursor, so its listing would never end.");
    cursors.add(cursor);
    params = { cursor };
    bytes -= reply.bytes;
  }
  return asFailure(
    refusedProblem(`The listing is over the limit of ${formatCount(discoveryPages, "page")}.`, FEWER_TOOLS),
  );
}

function encodedForms(secret: string): string[] {
  if (secret.length < MIN_SECRET_LENGTH) return [];
  const bytes = Buffer.from(secret);
  const base64 = bytes.toString("base64").replaceAll("=", "");
  return [secret, encodeURIComponent(secret), base64, bytes.toString("base64url")];
}

/**
 * Whether any key or value in `value` contains a secret: as it is, percent-encoded or in base64. `secrets`
 * holds one secret on each line.
 */
function revealsSecret(value: unknown, secrets: string | undefined): boolean {
  const forms = [...new Set(secrets?.split("\n").flatMap(encodedForms))];
  if (forms.length === 0) return false;
  const pending = [value];
  while (pending.length > 0) {
    const next = pending.pop();
    if (Array.isArray(next)) for (const item of next) pending.push(item);
    else if (isJsonObject(next)) for (const [key, item] of Object.entries(next)) pending.push(key, item);
    else if (forms.some((form) => String(next).includes(form))) return true;
  }
  return false;
}

function toCatalog(tools: unknown[], { secret, limits }: UpstreamEndpoint): DiscoveryResult {
  if (revealsSecret(tools, secret)) {
    const message = "The server's listing contains the credential, so it was discarded.";
    return asFailure(
      refusedProblem(message, "Listings are stored, and written to git. Have the server leave it out."),
    );
  }
  const built = buildCatalog(tools, limits);
  return built.kind === "catalog" ? built : serverFault(built.message);
}

/**
 * Lists the server's tools on a channel of its own, outside the session pool, and then closes it. It never
 * calls a tool.
 */
export async function discoverTools(
  handshaker: Handshaker,
  endpoint: UpstreamEndpoint,
  strict: boolean,
  signal?: AbortSignal,
): Promise<DiscoveryResult> {
  const { discoveryTime, tools: maxTools } = discoveryLimits(endpoint.limits, strict);
  const timeoutProblem = unreachableProblem(
    `Discovery did not finish within ${formatDuration(discoveryTime)}, the limit \`discoveryTime\`.`,
    "Check the server and the network, or raise `limits.discoveryTime` in the Connector.",
  );
  const timeLimit = { deadline: performance.now() + discoveryTime, signal, timeoutProblem };
  const opened = await handshaker.open(endpoint, { ...timeLimit, eventBytes: discoveryBytes });
  const listed =
    opened.kind === "open" ? await listAllTools(opened.channel, { maxTools, strict }, timeLimit) : opened;
  if (opened.kind === "open") handshaker.end(opened.channel);
  if (Array.isArray(listed)) return toCatalog(listed, endpoint);
  return signal?.aborted ? asFailure(SHUTTING_DOWN) : listed;
}
