import type { ReactNode } from "react";

const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "always" });
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** As `2027-03-31 14:05:09`, in the reader's time zone. */
export function formatLocalTime(at: string): string {
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return "";
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace("T", " ");
}

export function Timestamp({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={at}>
      {formatLocalTime(at)}
    </time>
  );
}

export function RelativeTime({ at }: { at: string }): ReactNode {
  const span = Date.parse(at) - Date.now();
  const [unit, length] = UNITS.find(([, length]) => Math.abs(span) >= length) ?? [];
  return (
    <time dateTime={at} title={formatLocalTime(at)}>
      {unit && length ? RELATIVE.format(Math.round(span / length), unit) : "just now"}
    </time>
  );
}
