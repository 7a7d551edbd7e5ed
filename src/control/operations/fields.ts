// Schemas of input fields that many operations share.

import Type from "typebox";

const VISIBLE = "^[^\\p{C}]*$";

/**
 * One line of text with no control or invisible characters. PostgreSQL cannot store some of those, and the rest
 * could mislead a reader.
 */
export function textLine(maxLength: number, description?: string): Type.TString {
  return Type.String({ minLength: 1, maxLength, pattern: VISIBLE, ...(description && { description }) });
}

export const Reason = textLine(1_000, "Why, for whoever reads the trail.");
export const Principal = textLine(256);
/** An RFC 3339 time. The pattern rules out the year 0 and offsets past 15 hours, which PostgreSQL rejects. */
export const Time = Type.String({
  format: "date-time",
  maxLength: 40,
  pattern: "^[1-9].*([Zz]|[+-](0[0-9]|1[0-5]):[0-9]{2})$",
});
