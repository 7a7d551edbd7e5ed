import { Fault } from "../../core/fault.ts";

/**
 * Checks the URL of a service that the operator has chosen, and that is sent a token. Returns it with no slash at its
 * end. No error quotes the value, because a token is easily pasted into the wrong variable.
 */
export function parseServiceUrl(
  variable: string,
  value: string,
  example: string,
  allowHttp: boolean,
): string {
  const invalid = (problem: string, hint: string): Fault =>
    new Fault("invalid_setting", `${variable} ${problem}.`, hint);
  const url = URL.parse(value);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash)
    throw invalid("is not a plain HTTP(S) URL", `Write it as ${example}.`);
  const isLoopback = /^(localhost|127(\.\d+){3}|\[::1])$/.test(url.hostname);
  if (url.protocol === "http:" && !isLoopback && !allowHttp)
    throw invalid("is plain HTTP", "Use HTTPS, or set TOOLGRANT_ALLOW_HTTP=true.");
  return url.href.replace(/\/+$/, "");
}
