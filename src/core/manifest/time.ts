const DATE = /^\d{4}-\d\d-\d\d$/;
const TIME = /^(\d{4}-\d\d-\d\d)[T ]((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?)(Z|[+-]\d\d:\d\d)$/i;
const DAY = 86_400_000;
const EARLIEST = Date.parse("0000-01-01T00:00:00Z");
const LATEST = Date.parse("9999-12-31T23:59:59.999Z");

/** `Date.parse` alone would take 30 February for a day in March. */
function startOf(date: string): number | undefined {
  const start = Date.parse(date);
  return !Number.isNaN(start) && new Date(start).toISOString().startsWith(date) ? start : undefined;
}

/** Epoch milliseconds of an RFC 3339 time, or of the start of a date in UTC. */
export function instantOf(text: string): number | undefined {
  if (DATE.test(text)) return startOf(text);
  const [, date, time, zone] = TIME.exec(text) ?? [];
  if (date === undefined || startOf(date) === undefined) return undefined;
  const instant = Date.parse(`${date}T${time}${zone?.toUpperCase()}`);
  return instant >= EARLIEST && instant <= LATEST ? instant : undefined;
}

/** The instant from which a Grant allows nothing. A date runs through its end, UTC. */
export function expiryOf(text: string): number | undefined {
  const instant = instantOf(text);
  return instant !== undefined && DATE.test(text) ? instant + DAY : instant;
}

/** A date as it is, and a time in UTC. */
export function normalTime(text: string): string {
  const instant = instantOf(text);
  return instant === undefined || DATE.test(text)
    ? text
    : new Date(instant).toISOString().replace(".000Z", "Z");
}
