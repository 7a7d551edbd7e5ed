// The formats of field values: names, URLs, rates and times.

export const NAME_PATTERN = "^[a-z0-9]([a-z0-9-]*[a-z0-9])?$";
export const MAX_NAME_LENGTH = 63;

const NAME = new RegExp(NAME_PATTERN);

export function isValidName(text: string): boolean {
  return text.length <= MAX_NAME_LENGTH && NAME.test(text);
}

/**
 * Says why the text is not an acceptable server URL, in words that follow the field's name. Returns undefined
 * if it is acceptable.
 */
export function urlError(text: string): string | undefined {
  if (text.includes("${")) return "has a variable, and none is filled in here. Write the value out.";
  // The URL parser would silently repair spaces, backslashes, invisible characters and extra slashes, and the
  // resulting host might not be the one that a reviewer saw.
  const isPlain = /^https?:\/\/[^/]/i.test(text) && !/[\s\\\p{C}]/u.test(text);
  if (!isPlain || !URL.canParse(text))
    return "must be an http or https URL with no spaces, such as https://mcp.example.com/mcp.";
  if (/^[^/]*\/\/[^/?#]*@/.test(text))
    return "has a user name or password. Remove it: a credential belongs in a Connector's auth.";
  return text.includes("#")
    ? "has a fragment, which is never sent. Remove the # and what follows."
    : undefined;
}

/**
 * Gives equivalent URLs the same spelling: a lower-case ASCII host, and no default port, dot segment or bare
 * `?`.
 */
export function normaliseUrl(text: string): string {
  const url = new URL(text);
  if (url.search === "") url.search = "";
  return url.href;
}

const RATE_WINDOWS: Record<string, number> = {
  second: 1_000,
  minute: 60_000,
  hour: 3_600_000,
  day: 86_400_000,
};

export const RATE_PATTERN = `^[1-9][0-9]{0,5}/(${Object.keys(RATE_WINDOWS).join("|")})$`;

export interface Rate {
  calls: number;
  /** Milliseconds. */
  window: number;
}

/** Parses a rate such as `60/minute`. The text must match `RATE_PATTERN`. */
export function parseRate(text: string): Rate {
  const [calls, unit = ""] = text.split("/");
  return { calls: Number(calls), window: RATE_WINDOWS[unit] ?? Infinity };
}

const DATE = /^\d{4}-\d\d-\d\d$/;
const TIME = /^(\d{4}-\d\d-\d\d)[T ]((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?)(Z|[+-]\d\d:\d\d)$/i;
const DAY = 86_400_000;
const EARLIEST = Date.parse("0000-01-01T00:00:00Z");
const LATEST = Date.parse("9999-12-31T23:59:59.999Z");

/**
 * Midnight UTC, or undefined if the date does not exist. `Date.parse` alone would read 30 February as a day
 * in March.
 */
function startOfDate(date: string): number | undefined {
  const start = Date.parse(date);
  return !Number.isNaN(start) && new Date(start).toISOString().startsWith(date) ? start : undefined;
}

/**
 * Parses an RFC 3339 time, or a date as midnight UTC, into epoch milliseconds. Returns undefined if the text
 * is neither.
 */
export function parseInstant(text: string): number | undefined {
  if (DATE.test(text)) return startOfDate(text);
  const [, date, time, zone] = TIME.exec(text) ?? [];
  if (date === undefined || startOfDate(date) === undefined) return undefined;
  const instant = Date.parse(`${date}T${time}${zone?.toUpperCase()}`);
  return instant >= EARLIEST && instant <= LATEST ? instant : undefined;
}

/**
 * Parses a Grant's `expires` into the instant at which it stops allowing calls. A date lasts until the end of
 * that day in UTC.
 */
export function parseExpiry(text: string): number | undefined {
  const instant = parseInstant(text);
  return instant !== undefined && DATE.test(text) ? instant + DAY : instant;
}

/** Converts a time to UTC, and leaves a date unchanged. */
export function normaliseTime(text: string): string {
  const instant = parseInstant(text);
  return instant === undefined || DATE.test(text)
    ? text
    : new Date(instant).toISOString().replace(".000Z", "Z");
}

/** `teams/support/`, however its slashes were typed. The root is the empty string. */
export function normaliseFolder(text: string): string {
  const segments = text.split("/").filter((segment) => segment !== "" && segment !== ".");
  return segments.map((segment) => `${segment}/`).join("");
}
