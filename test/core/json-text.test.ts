import fc from "fast-check";
import { expect, test } from "vitest";
import { digestOf } from "../../src/core/digest.ts";
import { compareNumbers, ExactNumber, numberFromText, numberKey } from "../../src/core/exact-number.ts";
import { parseJson, stringifyJson } from "../../src/core/json-text.ts";

const SEEDED = { seed: 13, numRuns: 500 };

test.each([
  "1915883588174806058",
  "-9007199254740993",
  "1000000000000000000000",
  "12345678901234567.89",
  "0.1234567890123456789",
  "1e400",
  "1.5E-400",
])("%s is written back as it was read, wherever it stands", (number) => {
  for (const text of [number, `[${number}]`, `{"a\\"":[0,${number}],"__proto__":{"b":${number}}}`])
    expect(stringifyJson(parseJson(text))).toBe(text);
  expect(stringifyJson(parseJson(`{"a" :\r\n\t${number} }`))).toBe(`{"a":${number}}`);
});

test.each([
  ["1915883588174806058.0", "1915883588174806058"],
  ["1.915883588174806058e18", "1915883588174806058"],
  ["-191588358817480605801E1", "-191588358817480605801E1"],
  ["-1915883588174806051e+1", "-19158835881748060510"],
])("%s is written as %s, so that a server does not read an id as a float", (written, digits) => {
  expect(stringifyJson(parseJson(`[${written}]`))).toBe(`[${digits}]`);
});

test("whatever JavaScript wrote is read as JSON.parse reads it, so stored data keeps its digests", () => {
  const numbers = fc.array(fc.double({ noNaN: true, noDefaultInfinity: true }));
  fc.assert(
    fc.property(fc.jsonValue(), numbers, (value, doubles) => {
      const text = JSON.stringify([value, doubles, ':1915883588174806058"\\', 2 ** 63]);
      expect(parseJson(text)).toStrictEqual(JSON.parse(text));
    }),
    SEEDED,
  );
});

test.each(["{1915883588174806058:1}", "[01915883588174806058]", "[1915883588174806058.]"])(
  "%s is not JSON",
  (text) => {
    expect(() => parseJson(text)).toThrow(SyntaxError);
  },
);

test("a number has another digest than its neighbour, and than its digits as text", () => {
  const texts = [
    "1915883588174806058",
    "1915883588174806059",
    "1915883588174806000",
    '"1915883588174806058"',
  ];
  expect(new Set(texts.map((text) => digestOf(parseJson(`{"id":${text}}`)))).size).toBe(4);
});

test("numbers compare by their exact values, however they are spelled", () => {
  const near = fc.tuple(fc.bigInt({ min: -(10n ** 22n), max: 10n ** 22n }), fc.bigInt({ min: -1n, max: 1n }));
  const pairs = fc.oneof(
    near.map(([a, step]) => [a, a + step]),
    fc.tuple(fc.bigInt(), fc.bigInt()),
  );
  fc.assert(
    fc.property(pairs, fc.nat(30), ([a, b], shift) => {
      const [x, y] = [numberFromText(`${a}e-${shift}`), new ExactNumber(`${b}.00E-${shift}`)];
      expect(Math.sign(compareNumbers(x, y)) + 0).toBe(a < b ? -1 : Number(a > b));
      expect(numberKey(x) === numberKey(y)).toBe(a === b);
    }),
    SEEDED,
  );
});
