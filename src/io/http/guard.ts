import { lookup } from "node:dns/promises";
import { setMaxListeners } from "node:events";
import { isIP, type LookupFunction } from "node:net";
import { Agent, buildConnector } from "undici";
import { Fault } from "../../core/fault.ts";
import { proxiedConnector } from "./proxy.ts";
import {
  allowedAddresses,
  type HostResolver,
  type NetworkRules,
  type NetworkSettings,
  parseNetworkRules,
} from "./rules.ts";
import { HttpTransfer, type ResponseHandler } from "./transfer.ts";

interface HttpRequest {
  url: URL;
  method: string;
  /** A flat list: name, value, name, value. */
  headers: string[];
  body: string | undefined;
  /** The size limit of the response body, after decompression. */
  maxBytes: number;
  /**
   * Set for a stream that stays open. These use a connection pool of their own, so that a call which looks
   * for a free connection does not have to scan past them.
   */
  longLived?: boolean;
}

/**
 * The network guard: the HTTP client for every URL that a manifest or a remote server can choose. It connects
 * only to addresses that rules.ts allows. It follows no redirect, ignores proxy variables such as
 * HTTPS_PROXY, and never sends a request twice.
 */
export interface NetworkGuard {
  /** Only connecting has a timeout. The caller enforces any other by cancelling the transfer. */
  send(request: HttpRequest, handler: ResponseHandler): HttpTransfer;
  /** Aborts every request that is still open. */
  close(): Promise<void>;
}

/**
 * Shorter than the 5 s keep-alive of Node, uvicorn and Apache, so that a request is seldom written to a
 * socket that the server is closing.
 */
const IDLE_SOCKET_TIMEOUT_MS = 3_000;

/**
 * Concurrent lookups of one host share a single DNS query. Lookups run on a small thread pool, so a name that
 * hangs must not occupy more than one thread.
 */
function shareLookups(resolve: HostResolver): HostResolver {
  const running = new Map<string, ReturnType<HostResolver>>();
  return (host) => {
    const answer = running.get(host) ?? resolve(host).finally(() => running.delete(host));
    running.set(host, answer);
    return answer;
  };
}

/**
 * Resolves a host and keeps only its allowed addresses. The socket connects to exactly these, so DNS
 * rebinding cannot change the address between the check and the connection.
 */
function checkedLookup(rules: NetworkRules, resolve: HostResolver, protocol: string): LookupFunction {
  return (host, _options, done) => {
    resolve(host)
      .then((found) =>
        allowedAddresses(rules, { protocol, host, addresses: found.map((one) => one.address) }),
      )
      .catch((error: Error) => error)
      .then((allowed) => {
        if (allowed instanceof Error) return done(allowed, []);
        const addresses = allowed.map((address) => ({ address, family: isIP(address) }));
        return done(null, addresses);
      });
  };
}

function checkedConnector(
  rules: NetworkRules,
  resolve: HostResolver,
  signal: AbortSignal,
): buildConnector.connector {
  const connectorFor = (protocol: string): buildConnector.connector =>
    // `autoSelectFamily` is what makes a socket ask for a list of addresses.
    buildConnector({ lookup: checkedLookup(rules, resolve, protocol), autoSelectFamily: true, signal });
  const secure = connectorFor("https:");
  const plain = connectorFor("http:");
  return (options, done) => {
    const { protocol, hostname: host } = options;
    // A socket calls no lookup for an IP literal, so that is checked here.
    const literal = isIP(host) ? allowedAddresses(rules, { protocol, host, addresses: [host] }) : undefined;
    const refusal: unknown = signal.aborted ? signal.reason : literal;
    if (refusal instanceof Error) queueMicrotask(() => done(refusal, null));
    else (protocol === "https:" ? secure : plain)(options, done);
  };
}

/**
 * Throws the Fault `invalid_setting` if a network setting is malformed. A request that the rules refuse ends
 * with the Fault `network_refused`, before any byte of it is written.
 */
export function createGuard(
  settings: NetworkSettings,
  resolve: HostResolver = (host) => lookup(host, { all: true }),
): NetworkGuard {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const connectorArgs = [parseNetworkRules(settings), shareLookups(resolve), closing.signal] as const;
  const options = {
    connect: settings.egressProxy
      ? proxiedConnector(settings.egressProxy, ...connectorArgs)
      : checkedConnector(...connectorArgs),
    pipelining: 1,
    keepAliveTimeout: IDLE_SOCKET_TIMEOUT_MS,
    keepAliveMaxTimeout: IDLE_SOCKET_TIMEOUT_MS,
    headersTimeout: 0,
    bodyTimeout: 0,
  };
  const shortLivedAgent = new Agent(options);
  const longLivedAgent = new Agent(options);

  return {
    send(request, handler) {
      const { url, method, headers, body } = request;
      const transfer = new HttpTransfer(handler, request.maxBytes);
      if (url.username || url.password) {
        const hint = "Take them out of the URL, and give the secret under `auth`.";
        const refusal = new Fault("network_refused", "The URL contains a user name or password.", hint);
        transfer.onResponseError(undefined, refusal);
      } else {
        const sent = { origin: url.origin, path: url.pathname + url.search, method, headers, body };
        (request.longLived ? longLivedAgent : shortLivedAgent).dispatch(sent, transfer);
      }
      return transfer;
    },
    async close() {
      // The signal also aborts sockets that are still connecting, which destroying an Agent does not.
      closing.abort();
      await Promise.all([shortLivedAgent.destroy(), longLivedAgent.destroy()]);
    },
  };
}
