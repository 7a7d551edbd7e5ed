import fc from "fast-check";
import { expect, test } from "vitest";
import { accepts } from "./world.ts";

const matches = (pattern, value, subject = "ana") => accepts({ glob: [pattern] }, value, subject);

test.each([
  ["PAY-*", "PAY-1"],
  ["PAY-*", "PAY-"],
  ["*", "v1.2_rc-3"],
  ["docs/**", "docs/a/b.md"],
  ["**/*.md", "a/b/c.md"],
  ["a+b (c)?[d]", "a+b (c)?[d]"],
  ["資料😀/*", "資料😀/a"],
  ["main...*", "main...topic"],
])("%j matches %j", (pattern, value) => {
  expect(matches(pattern, value)).toBe(true);
});

test.each([
  ["PAY-*", "pay-1"],
  ["PAY-*", "XPAY-1"],
  ["PAY-*", "PAY-1\n"],
  ["PAY-1", "PAY-1\n"],
  ["PAY-*", "PAY-1 OR HR-1"],
  ["PAY-*", "PAY-1/x"],
  ["**", "%2e%2e"],
  ["**", "é"],
  ["a.c", "abc"],
  ["*", ".."],
  ["docs/**", "docs/../secret"],
  ["*", "a..b"],
  ["***", ".."],
  [".*", ".."],
  ["*.", ".."],
  ["*.*", "a..b"],
  [".*.", ".."],
  ["main..*", "main...topic"],
  ["*", 5],
])("%j does not match %j", (pattern, value) => {
  expect(matches(pattern, value)).toBe(false);
});

test("a list of globs matches on any entry", () => {
  expect(accepts({ glob: ["PAY-*", "OPS-*"] }, "OPS-1")).toBe(true);
});

test("a subject is no pattern, and cannot leave its place in one", () => {
  const home = "home/${subject}/**";
  expect(matches(home, "home/corp:ana@acme.example/a", "corp:ana@acme.example")).toBe(true);
  expect(matches(home, "home/bob/a", "*")).toBe(false);
  expect(matches(home, "home/*/a", "*")).toBe(true);
  for (const subject of [
    "..",
    ".",
    "bob/private",
    "x/../bob",
    "bob\\x",
    "%2e%2e",
    "bob%2Fx",
    "%62ob",
    "bob#",
  ])
    expect(matches(home, `home/${subject}/a`, subject), subject).toBe(false);
  expect(matches("${subject}.*", "a..b", "a.")).toBe(false);
});

test("a pattern that would make a backtracking matcher run for years is answered", () => {
  expect(matches(`${"*a".repeat(30)}b`, "a".repeat(60_000))).toBe(false);
});

/** Tries every split, noting which place in the pattern took each character. */
function reference(pattern, value) {
  const tokens = pattern.match(/\*\*|./g) ?? [];
  const search = (position, takers) => {
    const token = tokens[position];
    const character = value[takers.length];
    if (token === undefined) {
      const spelledOut = (at) =>
        tokens[takers[at]] === "." && tokens[takers[at + 1]] === "." && takers[at + 1] === takers[at] + 1;
      return (
        character === undefined && takers.every((_, at) => !value.startsWith("..", at) || spelledOut(at))
      );
    }
    if (!token.startsWith("*")) return token === character && search(position + 1, [...takers, position]);
    const takes = character !== undefined && (token === "*" ? /[\w.-]/ : /[\w./-]/).test(character);
    return search(position + 1, takers) || (takes && search(position, [...takers, position]));
  };
  return search(0, []);
}

test("globs agree with a matcher that tries every split", () => {
  const text = (units, maxLength) => fc.string({ unit: fc.constantFrom(...units), maxLength });
  const seen = new Set();
  fc.assert(
    fc.property(text("a./** ", 6), text("a../ ", 6), (pattern, value) => {
      const expected = reference(pattern, value);
      seen.add(`${expected} ${value.includes("..")}`);
      return matches(pattern, value) === expected;
    }),
    { seed: 1, numRuns: 20_000 },
  );
  expect(seen.size).toBe(4);
});
