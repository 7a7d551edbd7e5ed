// Converts parameters to PostgreSQL's text form, and result columns from it.
import pg from "pg";
import type { SqlParameter } from "../database.ts";
import type { RawResult } from "./driver.ts";

type Decoder = (text: string) => unknown;

const parserOf: (type: number) => Decoder = pg.types.getTypeParser;
const parseTime = parserOf(1184);
const parseArray = parserOf(1009);
const asText: Decoder = (text) => text;

function asInteger(text: string): number {
  if (!Number.isSafeInteger(Number(text))) throw new RangeError(`The bigint ${text} does not fit a number.`);
  return Number(text);
}

function asTime(text: string): string {
  const time = parseTime(text);
  if (time instanceof Date) return time.toISOString();
  if (text.endsWith("infinity")) return text;
  throw new RangeError(`Cannot read the time "${text}": set the database's DateStyle to ISO.`);
}

function arrayOf(decode: Decoder): Decoder {
  const decodeItem = (item: unknown): unknown => {
    if (Array.isArray(item)) return item.map(decodeItem);
    return typeof item === "string" ? decode(item) : null;
  };
  return (text) => decodeItem(parseArray(text));
}

/** The OID of each type, and of its array. Any other type stays text. */
const TYPES: Record<string, [type: number, array: number, decode: Decoder]> = {
  boolean: [16, 1000, (text) => text === "t"],
  smallint: [21, 1005, Number],
  integer: [23, 1007, Number],
  bigint: [20, 1016, asInteger],
  real: [700, 1021, Number],
  double: [701, 1022, Number],
  numeric: [1700, 1231, Number],
  json: [114, 199, JSON.parse],
  jsonb: [3802, 3807, JSON.parse],
  timestamptz: [1184, 1185, asTime],
  text: [25, 1009, asText],
  varchar: [1043, 1015, asText],
  name: [19, 1003, asText],
  uuid: [2950, 2951, asText],
};

const DECODERS = new Map<number, Decoder>();
for (const [type, array, decode] of Object.values(TYPES))
  DECODERS.set(type, decode).set(array, arrayOf(decode));

export function decodeRows<Row>({ fields, rows }: RawResult): Row[] {
  const columns = fields.map(({ name, dataTypeID }) => ({
    name,
    decode: DECODERS.get(dataTypeID) ?? asText,
  }));
  return rows.map((row) => {
    const entries = columns.map(({ name, decode }, index) => {
      const text = row[index] ?? null;
      return [name, text === null ? null : decode(text)];
    });
    return Object.fromEntries(entries) as Row;
  });
}

const NEEDS_ESCAPE = /["\\]/;

function encodeItem(item: string | number | boolean | null | undefined): string {
  if (typeof item !== "string") return String(item ?? "NULL");
  return `"${NEEDS_ESCAPE.test(item) ? item.replace(/["\\]/g, "\\$&") : item}"`;
}

export function encodeParameter(value: SqlParameter | undefined): string | null {
  if (value === null || value === undefined) return null;
  return typeof value === "object" ? `{${value.map(encodeItem).join(",")}}` : String(value);
}
