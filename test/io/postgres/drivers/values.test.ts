import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { failureOf, openEmpty, ROUTES } from "./stores.ts";

const AWKWARD = [
  "",
  " ",
  "NULL",
  "null",
  'a"b',
  "a\\b",
  "\\",
  "{a,b}",
  "'; --",
  "a\nb\r",
  "\u2028",
  "é😀",
  "\uFEFFa",
];

describe.each(ROUTES)("on %s", (route) => {
  test("values come back as plain data, and parameters arrive unchanged", async () => {
    const db = await openEmpty(route);
    const [row] = await db.query(
      `SELECT $1::bigint AS big, sum(2::bigint) AS sum, 1.5::float8 AS float, $2::boolean AS no, $3::text AS nothing,
        $4::timestamptz AS at, 'infinity'::timestamptz AS never, '2026-01-02'::date AS day, $5::jsonb AS jsonb,
        $6::json AS json, $7::bigint[] AS numbers, $8::boolean[] AS flags, $9::jsonb[] AS documents,
        $10::text[] AS none, ARRAY[$4::timestamptz] AS times, 1 AS "__proto__"`,
      [
        2 ** 53 - 1,
        false,
        null,
        "2026-03-01T01:02:03.456789+02:00",
        '{"a":[1,null]}',
        '"text"',
        [1, null],
        [true, false],
        ['{"a":"\\""}'],
        [],
      ],
    );
    expect(row).toEqual({
      big: 2 ** 53 - 1,
      sum: 2,
      float: 1.5,
      no: false,
      nothing: null,
      at: "2026-02-28T23:02:03.456Z",
      never: "infinity",
      day: "2026-01-02",
      jsonb: { a: [1, null] },
      json: "text",
      numbers: [1, null],
      flags: [true, false],
      documents: [{ a: '"' }],
      none: [],
      times: ["2026-02-28T23:02:03.456Z"],
      ["__proto__"]: 1,
    });
    await expect(db.query("SELECT 9007199254740993::bigint")).rejects.toThrow("does not fit");

    const roundTrip = async (texts) => {
      const rows = await db.query("SELECT unnest($1::text[]) AS text", [texts]);
      expect(rows.map(({ text }) => text)).toEqual(texts);
      const first = texts[0] ?? null;
      expect(await db.query("SELECT $1::text[] AS texts, $2::text AS first", [texts, first])).toEqual([
        { texts, first },
      ]);
    };
    const text = fc.option(fc.string({ unit: fc.constantFrom(...AWKWARD), maxLength: 3 }));
    await roundTrip([...AWKWARD, null]);
    await fc.assert(fc.asyncProperty(fc.array(text), roundTrip), { seed: 1, numRuns: 50 });
    const large = "é😀\n".repeat(500_000);
    expect((await db.query("SELECT $1::text AS text", [large]))[0].text === large).toBe(true);
  });

  test("a SQL error keeps its SQLSTATE, carries no row, and leaves the database usable", async () => {
    const db = await openEmpty(route);
    await db.query("CREATE TABLE tokens (token text PRIMARY KEY)");
    const duplicate = await failureOf(db.query("INSERT INTO tokens VALUES ($1), ($1)", ["s3cret"]));

    expect({ ...duplicate }).toEqual({ code: "23505" });
    expect(duplicate.message).toContain("tokens_pkey");
    expect(await failureOf(db.query("SELECT 1; SELECT 2"))).toMatchObject({ code: "42601" });
    expect(await failureOf(db.query("SELECT $1::text", ["\0"]))).toMatchObject({ code: "22021" });
    expect(await failureOf(db.query("SELECT $1::text", []))).toMatchObject({ code: "08P01" });
    expect(await db.query("SELECT * FROM tokens")).toEqual([]);

    await db.close();
    expect(await failureOf(db.query("SELECT 1"))).toMatchObject({ code: "store_unavailable" });
  });
});
