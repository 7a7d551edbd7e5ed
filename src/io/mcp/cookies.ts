// The cookies of one upstream session. A load balancer may use one to send the session's requests to the same
// server.
import { parseCookie } from "undici";

/** Servers and proxies commonly refuse a longer header. A cookie that would exceed it is not kept. */
const MAX_HEADER_LENGTH = 8_000;

/**
 * Every request of a session goes to one origin, so `Domain` and `Path` are not read. A cookie never leaves
 * its session, and is never stored.
 */
export interface CookieJar {
  store(setCookie: string | string[]): void;
  /** The value for the `Cookie` header, or undefined if there is nothing to send. */
  header(): string | undefined;
  /** Forgets what the server has set. */
  clear(): void;
}

const nameOf = (pair: string): string => pair.split("=", 1)[0]?.trim() ?? "";

/** `configured` is the Connector's own `Cookie` header. It may be the credential, so a server cannot replace it. */
export function createCookieJar(configured: string | undefined): CookieJar {
  const fixed = configured === undefined ? [] : [configured];
  const fixedNames = new Set(configured?.split(";").map(nameOf));
  const cookies = new Map<string, { pair: string; expiresAt: number }>();

  function header(): string | undefined {
    if (cookies.size === 0) return configured;
    for (const [name, { expiresAt }] of cookies) if (expiresAt <= Date.now()) cookies.delete(name);
    return [...fixed, ...Array.from(cookies.values(), ({ pair }) => pair)].join("; ") || undefined;
  }

  function storeOne(line: string): void {
    // The pair goes back as it came, since the server alone knows how it is encoded.
    const pair = line.split(";", 1)[0]?.trim() ?? "";
    const name = nameOf(pair);
    // A negative age deletes a cookie, as zero does, but the parser would ignore it.
    const readable = line.replace(/;\s*max-age=-\d+/i, "; Max-Age=0");
    const cookie = /^[ -~]+$/.test(pair) && pair.includes("=") ? parseCookie(readable) : null;
    if (!cookie || fixedNames.has(name)) return;
    const { maxAge, expires = Number.POSITIVE_INFINITY } = cookie;
    const expiresAt = maxAge === undefined ? Number(expires) : Date.now() + maxAge * 1000;
    cookies.delete(name);
    if (`${header()}; ${pair}`.length <= MAX_HEADER_LENGTH) cookies.set(name, { pair, expiresAt });
  }

  return { header, clear: () => cookies.clear(), store: (setCookie) => [setCookie].flat().forEach(storeOne) };
}
