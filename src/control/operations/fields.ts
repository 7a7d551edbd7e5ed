import Type from "typebox";

const VISIBLE = "^[^\\p{C}]*$";

/** PostgreSQL cannot store every string, and nobody should have to read one with hidden characters. */
export function line(maxLength: number, description?: string): Type.TString {
  return Type.String({ minLength: 1, maxLength, pattern: VISIBLE, ...(description && { description }) });
}

export const Reason = line(1_000, "Why, for whoever reads the trail.");
export const Principal = line(256);
export const Time = Type.String({ format: "date-time" });
