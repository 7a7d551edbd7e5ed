// JSON requests to a forge: the token, paging, rate limits and errors.
import { readFile } from "node:fs/promises";
import { codeOf, Fault, isFault } from "../../core/fault.ts";
import { isJsonObject, type Json, type JsonObject, objectOrEmpty } from "../../core/json.ts";
import { formatDuration } from "../../core/text/duration.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { shortened } from "../../core/text/format.ts";
import { guardedFetch } from "../http/fetch.ts";
import { createGuard } from "../http/guard.ts";
import { retryAfterOf } from "../http/retry-after.ts";

export interface ForgeApi {
  /** `path` is relative to the repository. */
  send(method: "GET" | "POST" | "PUT" | "PATCH", path: string, body?: JsonObject): Promise<JsonObject>;
  /** The items of every page. */
  list(path: string, query: Record<string, string>): Promise<JsonObject[]>;
  /** Aborts the requests that are open. */
  close(): Promise<void>;
}

interface ApiOptions {
  /** The repository's URL in the API. */
  url: string;
  tokenFile: string;
  /** What the token needs, as a sentence. */
  rights: string;
  egressProxy: string | undefined;
}

/** Gitea's largest page. It calls the parameter `limit`, and the others `per_page`. */
const PAGE_SIZE = { limit: "50", per_page: "50" };
const MAX_PAGES = 100;
/** A page of pull requests has their whole bodies. */
const MAX_ANSWER_BYTES = 32 * 2 ** 20;
const MAX_REASON_LENGTH = 200;
/** What GitHub asks for when it limits requests and does not say for how long. */
const DEFAULT_PAUSE = 60_000;
const MAX_PAUSE = 3_600_000;
const CHECK_ADDRESS = "Check --forge, --repo and TOOLGRANT_FORGE_URL.";

/** The file is read for each request, because an app's token is replaced every hour. */
async function readToken(file: string): Promise<string> {
  const unusable = (problem: string): Fault =>
    new Fault(
      "forge_token_unusable",
      // The path is left out, since the token itself is easily put in its place.
      `The file that TOOLGRANT_FORGE_TOKEN_FILE names ${problem}.`,
      "Put the token, and nothing else, in a file that toolgrant can read.",
    );
  const text = await readFile(file, "utf8").catch((error) => {
    throw unusable(`cannot be read (${codeOf(error)})`);
  });
  if (/^[!-~]+$/.test(text.trim())) return text.trim();
  throw unusable("does not hold one token");
}

/** How long the forge wants to be left alone, in milliseconds. */
function pauseAfter(response: Response, reason: string): number {
  const { status, headers } = response;
  const limit = (name: string): string | null =>
    headers.get(`x-ratelimit-${name}`) ?? headers.get(`ratelimit-${name}`);
  // The reset is a time on the forge's clock.
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  const untilReset = limit("remaining") === "0" ? Number(limit("reset")) * 1000 - now : 0;
  const asked = Math.max(retryAfterOf(response), untilReset || 0);
  const isLimited = status === 429 || (status === 403 && /rate limit/i.test(reason));
  return Math.min(asked || (isLimited ? DEFAULT_PAUSE : 0), MAX_PAUSE);
}

/** One of GitHub's `errors`: a sentence, or an object that has either a message or only a field and a code. */
function detailOf(error: Json | undefined): Json | undefined {
  if (!isJsonObject(error)) return error;
  return error.message ?? [error.field, error.code].filter((part) => typeof part === "string").join(" ");
}

/** The forge's own words. GitLab's `message` may be a list or an object, and GitHub's details are in `errors`. */
function reasonOf(answer: Json | undefined, token: string): string {
  const { message, error, error_description, errors } = objectOrEmpty(answer);
  const details = [errors].flat().map(detailOf);
  const reason = [message, error_description ?? error, ...details]
    .flat()
    .flatMap((part) => (part ? [typeof part === "string" ? part : JSON.stringify(part)] : []))
    .join(": ");
  return shortened(escapeLine(reason.replaceAll(token, "[token]")), MAX_REASON_LENGTH).replace(/\.$/, "");
}

function statusFault(status: number, message: string, rights: string): Fault {
  if (status < 400) return new Fault("forge_moved", message, `Redirects are not followed. ${CHECK_ADDRESS}`);
  if (status === 401) return new Fault("forge_forbidden", message, `Replace the token. ${rights}`);
  if (status === 403) return new Fault("forge_forbidden", message, rights);
  // A repository that the token may not see is reported as missing.
  if (status === 404) return new Fault("forge_not_found", message, `${CHECK_ADDRESS} ${rights}`);
  if (status < 500)
    return new Fault(
      "forge_refused",
      message,
      "If that goes on, check the repository's settings on the forge.",
    );
  return new Fault("forge_unavailable", message, "Check that the forge is healthy.");
}

export function createForgeApi({ url, tokenFile, rights, egressProxy }: ApiOptions): ForgeApi {
  const { host } = new URL(url);
  // The operator chooses the forge, so it may have any private address. It has a guard of its own, because allowing
  // that address in the shared one would let Connectors reach it too.
  const guard = createGuard({ allowNetworks: ["0.0.0.0/0", "::/0"], allowHttp: true, egressProxy });
  const fetch = guardedFetch(guard);
  let paused: { until: number; fault: Fault } | undefined;

  const unexpected = (): Fault =>
    new Fault("forge_unavailable", `${host} does not answer as that forge's API would.`, CHECK_ADDRESS);

  async function request(
    method: string,
    path: string,
    body?: JsonObject,
  ): Promise<[Json | undefined, Headers]> {
    if (paused && performance.now() < paused.until) throw paused.fault;
    const token = await readToken(tokenFile);
    const response = await fetch(url + path, {
      method,
      headers: {
        accept: "application/json",
        authorization: `Bearer ${token}`,
        ...(body && { "content-type": "application/json" }),
      },
      body: body && JSON.stringify(body),
      maxBytes: MAX_ANSWER_BYTES,
    }).catch((error) => {
      throw isFault(error, "fetch_failed")
        ? new Fault("forge_unavailable", error.message, error.hint)
        : error;
    });
    const answer = (await response.json().catch(() => undefined)) as Json | undefined;
    const reason = response.ok ? "" : reasonOf(answer, token);

    const pause = pauseAfter(response, reason);
    if (pause > 0) {
      const message = `${host} has asked for a pause of ${formatDuration(Math.ceil(pause / 1000) * 1000)}.`;
      const hint = "If that happens often, give toolgrant a token that nothing else uses.";
      paused = { until: performance.now() + pause, fault: new Fault("forge_limited", message, hint) };
      if (!response.ok) throw paused.fault;
    }
    if (response.ok) return [answer, response.headers];
    const message = `${host} answered HTTP ${response.status}${reason && ` (${reason})`}.`;
    throw statusFault(response.status, message, rights);
  }

  return {
    async send(method, path, body) {
      const [answer] = await request(method, path, body);
      if (isJsonObject(answer)) return answer;
      throw unexpected();
    },
    async list(path, query) {
      const items: JsonObject[] = [];
      // The URLs in `Link` are never requested: behind a proxy they may have another origin.
      for (let page = 1; page <= MAX_PAGES; page++) {
        const search = new URLSearchParams({ ...query, ...PAGE_SIZE, page: String(page) });
        const [answer, headers] = await request("GET", `${path}?${search}`);
        if (!Array.isArray(answer)) throw unexpected();
        items.push(...answer.filter(isJsonObject));
        if (!/rel="next"/.test(headers.get("link") ?? "") && !headers.get("x-next-page")) return items;
      }
      const hint = "Close the pull requests that nobody needs.";
      throw new Fault("forge_refused", `A list of ${host} has over ${MAX_PAGES} pages.`, hint);
    },
    close: () => guard.close(),
  };
}
