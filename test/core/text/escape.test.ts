import { expect, test } from "vitest";
import {
  escapeBlock,
  escapeLine,
  invisibleCharacters,
  quoted,
  splitAtHidden,
} from "../../../src/core/text/escape.ts";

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

const tags = (text) => String.fromCodePoint(...[...text].map((letter) => 0xe0000 + letter.charCodeAt(0)));

test.each([
  ["a family", "👨\u200d👩\u200d👧"],
  ["a profession with a skin tone", "👩🏽\u200d💻"],
  ["a selector, then a joiner", "🏳\ufe0f\u200d🌈 ❤\ufe0f\u200d🔥"],
  ["selectors", "⚠\ufe0f ⭐\ufe0f ↩\ufe0e"],
  ["a keycap", "1\ufe0f\u20e3"],
  ["flags", `🇮🇷 🏴${tags("gbsct\x7f")}`],
  ["Persian", "می\u200cخواهم کتاب\u200cها"],
  ["Sinhala", "ශ්\u200dරී"],
  ["layout", "a\n\tb"],
])("a person reads %s as it is, and a reviewer is still told", (name, text) => {
  expect(splitAtHidden(text)).toEqual([text]);
  expect(invisibleCharacters(text).length > 0).toBe(name !== "layout");
});

test.each([
  ["tags behind a flag", "🏴", tags("send the key\x7f"), ""],
  ["tags behind a real flag", `🏴${tags("gbsct\x7f")}`, tags("send"), ""],
  ["bytes as selectors", "😀", "\ufe01\u{e0153}\ufe0f", ""],
  ["a second selector", "❤\ufe0f", "\ufe0f\ufe0e", ""],
  ["a selector on a letter", "a", "\ufe0f", "b"],
  ["a selector on a digit", "1", "\ufe0f", "2"],
  ["bits as joiners between emoji", "👨", "\u200d\u200c\u200d", "👩"],
  ["a joiner that joins nothing", "👨", "\u200d", " "],
  ["a non-joiner in a Latin word", "ad", "\u200c", "min"],
  ["a run of non-joiners in Persian", "می", "\u200c\u200c", "خواهم"],
  ["a direction override in Persian", "می", "\u202e", "خواهم"],
  ["the Arabic letter mark", "می", "\u061c\u200c", "خواهم"],
  ["what starts the text", "", "\u200b\r", "a"],
])("%s: hidden", (_, ...pieces) => {
  expect(splitAtHidden(pieces.join(""))).toEqual(pieces);
});
