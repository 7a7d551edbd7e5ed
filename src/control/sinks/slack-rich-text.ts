// The parts of a Slack `rich_text` block. Slack parses nothing in its `text` elements: a mention, a link or an emoji
// exists only as an element of its own type. So no text can become one, which escaping `mrkdwn` could not promise.
import type { JsonObject } from "../../core/json.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { shortened } from "../../core/text/format.ts";

export type Inline = JsonObject[];

const MAX_VALUE_LENGTH = 120;
const MAX_URL_LENGTH = 400;

/** The `<` that begins a mention or a link in Slack's markup. */
const MARKUP_START = /<(?=[!@#]|[a-z]{1,20}:)/gi;

/**
 * Untrusted text as one line, with its invisible characters spelled out. So is the start of any markup, since a bot that
 * relays the message may paste its text where that is parsed.
 */
export function spelledOut(text: string): string {
  return escapeLine(text).replace(MARKUP_START, "\\u{3c}");
}

/** The start of untrusted text, spelled out. */
export function visibleLine(text: string, max: number): string {
  return shortened(spelledOut(shortened(text, max)), max);
}

export function plain(text: string): Inline {
  // Slack refuses an empty element.
  return text === "" ? [] : [{ type: "text", text }];
}

export function bold(text: string): Inline {
  return [{ type: "text", text, style: { bold: true } }];
}

/** Untrusted text. It is set as code, so that a reader can tell it from toolgrant's own words. */
export function code(text: string, max = MAX_VALUE_LENGTH): Inline {
  return [{ type: "text", text: visibleLine(text, max) || '""', style: { code: true } }];
}

/** A time, which each reader sees in their own zone. */
export function time(iso: string): Inline {
  const timestamp = Math.floor(Date.parse(iso) / 1_000);
  return [{ type: "date", timestamp, format: "{date_short_pretty} {time}", fallback: iso }];
}

export function link(url: string, text: string): Inline {
  return [{ type: "link", url, text }];
}

/** The URL with nothing in it that could end a link, in Slack's markup or in Markdown. Undefined if it is too long. */
export function linkTarget(url: string | null | undefined): string | undefined {
  if (!url || !/^https?:\/\//.test(url) || !URL.canParse(url)) return undefined;
  const target = new URL(url).href.replace(/[<>|()@*`\\]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  return target.length <= MAX_URL_LENGTH ? target : undefined;
}

/** A template whose strings are untrusted text. */
export function inline(words: TemplateStringsArray, ...values: (string | Inline)[]): Inline {
  return words.flatMap((word, index) => {
    const value = values[index] ?? [];
    return [...plain(word), ...(typeof value === "string" ? code(value) : value)];
  });
}

export function joined(parts: Inline[], separator: string): Inline {
  return parts.flatMap((part, index) => (index === 0 ? part : [...plain(separator), ...part]));
}

export function section(lines: Inline[]): JsonObject {
  return { type: "rich_text_section", elements: joined(lines, "\n") };
}

export function preformatted(lines: string[]): JsonObject {
  return { type: "rich_text_preformatted", elements: plain(lines.join("\n")) };
}

export function richText(elements: JsonObject[]): JsonObject {
  return { type: "rich_text", elements };
}
