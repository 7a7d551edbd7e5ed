// Makes a server's URL fit to commit. A Connector has no place for a secret in its URL, so one moves to a header.
import { isSecretParameter } from "../manifest/checks/secret-url.ts";
import { normaliseUrl, urlError } from "../manifest/values.ts";
import type { Skip } from "./server.ts";
import { hasVariable, isOrdinaryText, isPlaceholder, isPublicSetting, mentionsSecret } from "./values.ts";

export interface PublicUrl {
  url: string;
  /** The `Authorization` header that stands for the URL's user name and password, or for the key in its query. */
  authorization: string | undefined;
  notes: string[];
}

const WRITE_IT_OUT = "Write it out in the file, and run this again.";
const KEY_MOVED =
  "The key was taken out of its URL, and will be sent as `Authorization: Bearer`. If the server wants another header, change spec.auth. If it takes the key only in the URL, keep the entry in the client.";

function secretIn(part: string): Skip {
  return {
    skip: `The ${part} of its URL may hold a secret, which would end up in git. If the server also takes that in a header, move it to the entry's headers and run this again. If it is no secret, use \`toolgrant connect\`.`,
  };
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function pathMayHoldSecret({ pathname }: URL): boolean {
  const segments = pathname.split("/").filter(Boolean).map(decoded);
  return segments.some((segment, index) => {
    // `auth` is common in paths. A segment such as `key` announces a secret in the next.
    const isAnnounced = /^(s|k|t|(api[_-]?)?key|token|secret)$/i.test(segments[index - 1] ?? "");
    const isNamed = /[^a-z]/i.test(segment) && mentionsSecret(segment.replace(/auth/gi, ""));
    const isOrdinary = isOrdinaryText(segment) && !/[:;=&]/.test(segment);
    return !isOrdinary || isNamed || (isAnnounced && !/^(mcp|sse)$/.test(segment));
  });
}

function basicAuthorization(userInfo: string): string {
  const pair = decoded(userInfo.includes(":") ? userInfo : `${userInfo}:`);
  const isMissing = hasVariable(userInfo) || pair.split(":").filter(Boolean).some(isPlaceholder);
  return isMissing ? "Basic <user:password in base64>" : `Basic ${Buffer.from(pair).toString("base64")}`;
}

/** Takes out the one query parameter that is named like a credential. The others keep their spelling. */
function withoutKey(location: string): { rest: string; key?: string } {
  const [path, ...query] = location.split("?");
  const parameters = query.join("?").split("&");
  const [secret, another] = parameters.filter((one) => isSecretParameter(/^(.*?)=/.exec(one)?.[1] ?? ""));
  if (secret === undefined || another !== undefined) return { rest: location };
  return {
    rest: `${path}?${parameters.filter((one) => one !== secret).join("&")}`,
    key: decoded(secret.slice(secret.indexOf("=") + 1)).replace(/^bearer[ +]/i, ""),
  };
}

export function publicUrl(written: string): PublicUrl | Skip {
  const [, scheme, userInfo, location = ""] = /^(https?:\/\/)(?:([^/?#]*)@)?([^#]*)/is.exec(written) ?? [];
  if (scheme === undefined) {
    return hasVariable(written)
      ? { skip: `Its URL is in a variable. ${WRITE_IT_OUT}` }
      : { skip: "Its URL is not http or https, and toolgrant connects to nothing else." };
  }
  const { rest, key } = userInfo ? { rest: location, key: undefined } : withoutKey(location);
  const url = URL.parse(scheme + rest);
  if (url && [...url.searchParams].some(([name]) => mentionsSecret(name))) return secretIn("query");
  if (hasVariable(rest) || /[<>{}]|\byour[_-]|\.\.\./i.test(rest))
    return { skip: `Its URL has a variable or a placeholder. Unless that is for a secret: ${WRITE_IT_OUT}` };
  // An @ further on is the end of a password that has a / or a # in it.
  const hasStrayAt = /^[^@]*[^/@]@/.test(rest.split("?")[0] ?? "") || /^[^#]*#[^@]*@/.test(written);
  if (url === null || urlError(scheme + rest) !== undefined || hasStrayAt)
    return { skip: "Its URL is not valid. Correct it, and run this again." };
  if (![...url.searchParams].every(([name, value]) => isPublicSetting(name, value))) return secretIn("query");
  if (pathMayHoldSecret(url)) return secretIn("path");
  const href = normaliseUrl(url.href);
  if (key !== undefined) return { url: href, authorization: `Bearer ${key}`, notes: [KEY_MOVED] };
  return { url: href, authorization: userInfo ? basicAuthorization(userInfo) : undefined, notes: [] };
}
