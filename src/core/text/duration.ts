import ms, { type StringValue } from "ms";

/** `ms` alone would also take `5` and `-5m`. */
export const DURATION_PATTERN = "^[0-9]{1,9}(ms|s|m|h|d)$";
const DURATION = new RegExp(DURATION_PATTERN);

/** Milliseconds, or nothing if the text is not a whole number with a unit. */
export function parseDuration(text: string): number | undefined {
  return DURATION.test(text) ? ms(text as StringValue) : undefined;
}

/** Rounded to its largest unit, for people. */
export function formatDuration(milliseconds: number): string {
  return ms(Math.round(milliseconds));
}
