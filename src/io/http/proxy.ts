// With TOOLGRANT_EGRESS_PROXY, each connection is a CONNECT tunnel, and TLS runs through it to the server.
import { request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import { isIP, type Socket } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { buildConnector } from "undici";
import { codeOf, Fault } from "../../core/fault.ts";
import { createProxyCheck } from "./proxy-check.ts";
import type { HostResolver, NetworkRules } from "./rules.ts";

const TUNNEL_TIMEOUT_MS = 10_000;

/** The error never quotes the setting, since it may hold a password. */
function parseProxy(setting: string): URL {
  const url = URL.parse(setting);
  if (url && /^https?:$/.test(url.protocol) && url.pathname === "/" && !url.search && !url.hash) return url;
  throw new Fault(
    "invalid_setting",
    "TOOLGRANT_EGRESS_PROXY is not the URL of a proxy.",
    "Set it to http://HOST:PORT or https://HOST:PORT, with a percent-encoded USER:PASSWORD@ if it needs one.",
  );
}

function proxyFault(proxy: URL, what: string, hint: string): Fault {
  return new Fault("network_refused", `The egress proxy ${proxy.host} ${what}.`, hint);
}

function tunnelRefused(proxy: URL, authority: string, status: number): Fault {
  const hint =
    status === 407
      ? "Check the user and password in TOOLGRANT_EGRESS_PROXY."
      : "Check that the proxy allows CONNECT to that host and port, and can reach it.";
  return proxyFault(proxy, `answered HTTP ${status} for ${authority}`, hint);
}

function openTunnel(proxy: URL, authority: string, signal: AbortSignal): Promise<Socket> {
  const host = proxy.hostname.replace(/^\[|\]$/g, "");
  const login = Buffer.from(percentDecode(`${proxy.username}:${proxy.password}`)).toString("base64");
  const headers = { host: authority, ...(proxy.username && { "proxy-authorization": `Basic ${login}` }) };
  // Without a `servername`, Node would check the proxy's certificate against the Host header.
  const target = { host, port: proxy.port, servername: isIP(host) ? "" : host, agent: false, signal };
  const send = proxy.protocol === "https:" ? secureRequest : plainRequest;

  return new Promise((resolve, reject) => {
    const request = send({ ...target, method: "CONNECT", path: authority, headers });
    const timedOut = (): unknown => request.destroy(Object.assign(new Error(), { code: "ETIMEDOUT" }));
    const timer = setTimeout(timedOut, TUNNEL_TIMEOUT_MS);
    request.on("error", (error) => {
      clearTimeout(timer);
      const hint = "Check TOOLGRANT_EGRESS_PROXY, and that the proxy is running.";
      reject(signal.aborted ? error : proxyFault(proxy, `gave no tunnel (${codeOf(error)})`, hint));
    });
    request.on("connect", ({ statusCode = 0 }, socket) => {
      clearTimeout(timer);
      if (statusCode >= 200 && statusCode < 300)
        return resolve(socket.setNoDelay().setKeepAlive(true, 60_000));
      socket.destroy();
      return reject(tunnelRefused(proxy, authority, statusCode));
    });
    request.end();
  });
}

/**
 * Throws the Fault `invalid_setting` if `setting` is not a proxy URL. The network rules apply to each
 * destination, but not to the proxy's own address, which the operator chose.
 */
export function proxiedConnector(
  setting: string,
  rules: NetworkRules,
  resolve: HostResolver,
  signal: AbortSignal,
): buildConnector.connector {
  const proxy = parseProxy(setting);
  const checkDestination = createProxyCheck(rules, resolve);
  const secure = buildConnector({ signal, timeout: TUNNEL_TIMEOUT_MS, port: 443 });

  async function tunnel({ protocol, hostname: host, port }: buildConnector.Options): Promise<Socket> {
    const refusal = await checkDestination(protocol, host);
    if (refusal) throw refusal;
    signal.throwIfAborted();
    const authority = `${isIP(host) === 6 ? `[${host}]` : host}:${port || (protocol === "https:" ? 443 : 80)}`;
    return openTunnel(proxy, authority, signal);
  }

  return (options, done) => {
    tunnel(options).then(
      (httpSocket) =>
        options.protocol === "https:" ? secure({ ...options, httpSocket }, done) : done(null, httpSocket),
      (error: Error) => done(error, null),
    );
  };
}
