import { expect, test } from "vitest";
import { escapeBlock, escapeLine, invisibleCharacters, quoted } from "../../../src/core/text/escape.ts";

test("escapes, direction marks and hidden characters become visible, and other text stays", () => {
  expect(escapeLine("é\u001b[2K\u202e\u{e0041}\ud800日\n")).toBe(
    "é\\u{1b}[2K\\u{202e}\\u{e0041}\\u{d800}日\\u{a}",
  );
});

test("a block keeps line feeds and tabs, but no carriage return", () => {
  expect(escapeBlock("a\tb\r\nc")).toBe("a\tb\\u{d}\nc");
});

test("each invisible character is listed once", () => {
  expect(invisibleCharacters("a\u200b\n\t\u200b\ufe0f")).toEqual(["\u200b", "\ufe0f"]);
});

test("a quoted value is escaped and truncated", () => {
  expect(quoted("a\nb")).toBe('"a\\u{a}b"');
  expect(quoted("x".repeat(1000))).toBe(`"${"x".repeat(128)}…"`);
});
