import fc from "fast-check";
import { expect, test } from "vitest";
import { scrubProgress } from "../../../src/broker/result/scrub.ts";
import { textResult, verdictOn } from "./expecting.ts";

const secret = 'sk/Live+9f8e7d6c"5b4a\\3>2 1?&=é';
const escaped = (text) => JSON.stringify(text).slice(1, -1);
const base64 = (text, encoding = "base64") => Buffer.from(text).toString(encoding);
const scrubbed = (text, known = secret) =>
  verdictOn(textResult(text), { secret: known }).result.content[0].text;
const unicodeEscape = (character) =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, "0").toUpperCase()}`;

test.each([
  ["plain", secret],
  ["JSON-escaped", escaped(secret)],
  ["JSON-escaped twice", escaped(escaped(secret))],
  ["with escaped slashes", escaped(secret).replaceAll("/", "\\/")],
  ["with \\u escapes", secret.replace(/[^a-z0-9]/gi, unicodeEscape)],
  ["URL-encoded", encodeURIComponent(secret)],
  ["URL-encoded twice", encodeURIComponent(encodeURIComponent(secret))],
  ["URL-encoded in lower case", encodeURIComponent(secret).replace(/%../g, (code) => code.toLowerCase())],
  ["URL-encoded but for slashes", encodeURI(secret)],
  ["form-encoded", new URLSearchParams({ a: secret }).toString().slice(2)],
  ["in base64", base64(secret).replaceAll("=", "")],
  ["in base64url", base64(secret, "base64url")],
])("the credential is scrubbed when %s", (_name, spelled) => {
  expect(scrubbed(`a ${spelled} b ${spelled}`)).toBe("a [redacted] b [redacted]");
});

test("any credential is scrubbed from the middle of base64, at any offset", () => {
  const secrets = fc.string({ minLength: 16, maxLength: 40 });
  const encodings = fc.constantFrom("base64", "base64url");

  fc.assert(
    fc.property(secrets, fc.nat(5), encodings, (known, offset, encoding) => {
      const text = scrubbed(base64(`${"u".repeat(offset)}${known}tail`, encoding), known);
      expect(text).toMatch(/^.{0,7}\[redacted\].{0,10}$/);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("keys, values, links and _meta are scrubbed, and __proto__ stays a key", () => {
  const around = (word) => ({
    content: [{ type: "resource_link", uri: `https://a.example/?key=${word}`, name: word }],
    structuredContent: Object.fromEntries([
      [word, [{ deep: `Bearer ${word}` }, 1, null]],
      ["__proto__", word],
    ]),
    _meta: { echo: word },
  });

  const verdict = verdictOn(around(secret), { secret, accept: ["text", "resource_link"] });

  expect(verdict.result).toEqual(around("[redacted]"));
  expect(Object.keys(verdict.result.structuredContent)).toEqual(["[redacted]", "__proto__"]);
  expect(verdict.bytes).toBe(JSON.stringify(verdict.result).length);
});

test("binary content is scrubbed inside, and stays base64", () => {
  const around = (word) => [
    { type: "image", data: base64(`<svg>${word}</svg>`), mimeType: "image/svg+xml" },
    { type: "resource", resource: { uri: "file:///env", blob: base64(`KEY=${word}\n`) } },
  ];

  const { result } = verdictOn({ content: around(secret) }, { secret, accept: ["image", "blob"] });

  expect(result.content).toEqual(around("[redacted]"));
});

test("a credential of digits is scrubbed where it is a number", () => {
  const { result } = verdictOn(
    { structuredContent: { pin: 8675309123, other: 5 } },
    { secret: "8675309123" },
  );

  expect(result.structuredContent).toEqual({ pin: "[redacted]", other: 5 });
});

test("text that only resembles the credential is untouched", () => {
  const text = `😀 9f8e7d6c $& ${"\\".repeat(20_000)} sk/Live \ud800`;

  expect(scrubbed(text)).toBe(text);
  expect(scrubbed(`${text}${secret}😀`)).toBe(`${text}[redacted]😀`);
});

test.each(["text", "content", "isError"])(
  "the credential %s rejects a result and does not deform it",
  (word) => {
    const verdict = verdictOn({ ...textResult("a"), isError: true }, { secret: word });

    expect(verdict.cause).toContain("credential cannot be removed");
  },
);

test("a progress message is scrubbed too", () => {
  const progress = { progress: 1, message: `using ${secret}` };

  expect(scrubProgress(progress, secret)).toEqual({ progress: 1, message: "using [redacted]" });
  expect(scrubProgress(progress, undefined)).toBe(progress);
});
