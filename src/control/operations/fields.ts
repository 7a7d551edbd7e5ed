// Schemas of input fields that many operations share. Give every string with a `pattern` a `title` that completes the
// sentence "It must be …", because error messages use it.

import Type from "typebox";
import { TYPED_DURATION_PATTERN } from "../../core/text/duration.ts";

const VISIBLE = "^[^\\p{C}]*$";

/**
 * One line of text with no control or invisible characters. PostgreSQL cannot store some of those, and the rest
 * could mislead a reader.
 */
export function textLine(maxLength: number, description?: string): Type.TString {
  return Type.String({
    minLength: 1,
    maxLength,
    pattern: VISIBLE,
    title: "one line of text, with no invisible characters",
    ...(description && { description }),
  });
}

/** Text that `parseDuration` reads. */
export function duration(description: string): Type.TString {
  return Type.String({
    pattern: TYPED_DURATION_PATTERN,
    title: "a whole number with a unit, such as 30 minutes, 12h or 90 days",
    description,
  });
}

export const Reason = textLine(1_000, "Why, for whoever reads the trail.");
export const Principal = textLine(256);
/** An RFC 3339 time. The pattern rules out the year 0 and offsets past 15 hours, which PostgreSQL rejects. */
export const Time = Type.String({
  format: "date-time",
  maxLength: 40,
  title: "a time such as 2027-03-31T17:00:00Z",
  pattern: "^[1-9].*([Zz]|[+-](0[0-9]|1[0-5]):[0-9]{2})$",
});
