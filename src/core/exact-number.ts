// JSON numbers that a JavaScript number would change, such as 64-bit ids. json-text.ts reads and writes them.

/**
 * A number kept as the text that was written. Every other number stays a JavaScript number, so whatever was
 * written from one is read back as one.
 */
export class ExactNumber {
  /** While `serialiseExactly` runs, this gives the placeholder for a number's text. */
  static placeholder: ((text: string) => string) | undefined;
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  toString(): string {
    return this.text;
  }

  /** Under a plain `JSON.stringify` the digits become a string, which at least names no other id. */
  toJSON(): string {
    return ExactNumber.placeholder?.(this.text) ?? this.text;
  }
}

export type JsonNumber = number | ExactNumber;

export function isNumber(value: unknown): value is JsonNumber {
  return typeof value === "number" || value instanceof ExactNumber;
}

/** The value is `sign` × 0.`digits` × 10 ^ `exponent`. `digits` has no zero at either end. */
function toDecimal(number: JsonNumber): { sign: number; digits: string; exponent: number } {
  const [mantissa = "", power = "0"] = String(number).toLowerCase().split("e");
  const [whole = "", fraction = ""] = mantissa.replace("-", "").split(".");
  const all = whole + fraction;
  const start = all.search(/[1-9]/);
  if (start < 0) return { sign: 0, digits: "", exponent: 0 };
  let end = all.length;
  while (all[end - 1] === "0") end--;
  const sign = mantissa.startsWith("-") ? -1 : 1;
  return { sign, digits: all.slice(start, end), exponent: whole.length - start + Number(power) };
}

/** A string that two numbers share exactly when they are equal, however they are spelled. */
export function numberKey(number: JsonNumber): string {
  const { sign, digits, exponent } = toDecimal(number);
  return `${sign} ${digits} ${exponent}`;
}

/** Negative if `a` is less than `b`, and zero if they are equal. Both must be finite. */
export function compareNumbers(a: JsonNumber, b: JsonNumber): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  const [x, y] = [toDecimal(a), toDecimal(b)];
  if (x.sign !== y.sign) return x.sign - y.sign;
  return x.sign * (x.exponent - y.exponent || (x.digits < y.digits ? -1 : Number(x.digits > y.digits)));
}

/** A float keeps any 15 digits, well within its range. */
const SHORT_NUMBER = /^-?[\d.]{1,15}(?:[eE][+-]?\d\d?)?$/;
/** The length of the longest 64-bit integer. */
const MAX_ID_DIGITS = 20;

/** Reads a JSON number. An integer must keep its spelling too, since many languages read `1e+21` as a float. */
export function numberFromText(text: string): JsonNumber {
  const number = Number(text);
  if (SHORT_NUMBER.test(text) || String(number) === text) return number;
  const exact = new ExactNumber(text);
  if (!/[.eE]/.test(text) || !Number.isFinite(number)) return exact;
  if (compareNumbers(number, exact) === 0) return number;
  // A rule takes `ID.0` for the id, but a server would read it as a float, and round it to another id.
  const { sign, digits, exponent } = toDecimal(exact);
  if (exponent < digits.length || exponent > MAX_ID_DIGITS) return exact;
  return new ExactNumber((sign < 0 ? "-" : "") + digits.padEnd(exponent, "0"));
}

/** The nearest JavaScript number. */
export function toNearest(number: ExactNumber): number {
  return Math.max(-Number.MAX_VALUE, Math.min(Number(number.text), Number.MAX_VALUE));
}

/** A reviver for a YAML parser that gives each integer as a bigint. */
export function reviveInteger(_key: unknown, value: unknown): unknown {
  return typeof value === "bigint" ? numberFromText(String(value)) : value;
}
