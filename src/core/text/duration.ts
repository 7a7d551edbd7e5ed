import ms, { type StringValue } from "ms";

/** As a manifest has it. Stricter than the `ms` package, which also accepts `5` and `-5m`. */
export const DURATION_PATTERN = "^[0-9]{1,9}(ms|s|m|h|d)$";
/** As a person may type it into a flag or a form: the unit may also be a word, as in `90 days`. */
export const TYPED_DURATION_PATTERN = "^[0-9]{1,9}(ms|s|m|h|d| ?(second|minute|hour|day|week|year)s?)$";
const DURATION = new RegExp(TYPED_DURATION_PATTERN);

/** Returns milliseconds, or undefined if the text is not a whole number with a unit. */
export function parseDuration(text: string): number | undefined {
  return DURATION.test(text) ? ms(text as StringValue) : undefined;
}

/** For display: rounds to the largest unit, so 3,700,000 is `1h`. */
export function formatDuration(milliseconds: number): string {
  return ms(Math.round(milliseconds));
}
