// Removes a Connector's credential from what its server sends back. A `secret` here may hold several secrets,
// one on each line: an OAuth credential has tokens and a client secret.

import { LRUCache } from "lru-cache";
import { RE2JS } from "re2js";
import { isNumber } from "../../core/exact-number.ts";
import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";
import type { CallProgress } from "../../io/mcp/exchange.ts";

const REDACTED = "[redacted]";

/** A shorter piece of base64 would turn up by chance. */
const MIN_BASE64_LENGTH = 8;

interface SecretDetector {
  /**
   * For each encoded form of the secret, its runs of letters and digits, longest first. No escaping changes
   * those, so text that lacks one cannot contain that form.
   */
  words: string[][];
  /** Compiled when it is first needed, which for most tokens is never. */
  pattern(): RE2JS;
}

const detectors = new LRUCache<string, SecretDetector>({
  max: 1_000,
  memoMethod: (secret) => createDetector(secret),
});

/** The secret encoded alone, and at each of the three offsets that it can have inside longer data. */
function base64Forms(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const inside = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString("base64")
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  return [bytes.toString("base64").replaceAll("=", ""), ...inside]
    .filter((form) => form.length >= MIN_BASE64_LENGTH)
    .flatMap((form) => [form, form.replaceAll("+", "-").replaceAll("/", "_")]);
}

/**
 * A pattern for one character of the secret. Encoders disagree on which punctuation to escape, so anything but
 * a letter or a digit may be plain, backslash-escaped or URL-encoded.
 */
function characterPattern(character: string): string {
  if (/[A-Za-z0-9]/.test(character)) return character;
  const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, "0");
  const choices = [
    `\\\\*\\x{${hex(character.codePointAt(0) ?? 0, 1)}}`,
    character.split("").reduce((all, unit) => `${all}\\\\+u(?i:${hex(unit.charCodeAt(0), 4)})`, ""),
    Buffer.from(character).reduce((all, byte) => `${all}%(?:25)*(?i:${hex(byte, 2)})`, ""),
    ...(character === " " ? ["\\+"] : []),
    ...(character === "\t" ? ["\\\\+t"] : []),
  ];
  return `(?:${choices.join("|")})`;
}

function wordsOf(form: string): string[] {
  return (form.match(/[A-Za-z0-9]+/g) ?? []).toSorted((a, b) => b.length - a.length);
}

function encodedForms(secret: string): string[] {
  return [secret, Buffer.from(secret).toString("latin1"), ...base64Forms(secret)];
}

function createDetector(secret: string): SecretDetector {
  // Longest first, in case one secret is a prefix of another.
  const secrets = secret.split("\n").toSorted((a, b) => b.length - a.length);
  const forms = [...new Set(secrets.flatMap(encodedForms))];
  let compiled: RE2JS | undefined;
  return {
    words: forms.map(wordsOf),
    pattern() {
      compiled ??= RE2JS.compile(forms.map((form) => Array.from(form, characterPattern).join("")).join("|"));
      return compiled;
    },
  };
}

/**
 * A quick test that never misses the secret, but may report it wrongly. `text` may be serialised JSON, since
 * escaping leaves letters and digits alone.
 */
export function mayContainSecret(text: string, secret: string): boolean {
  return detectors.memo(secret).words.some((form) => form.every((word) => text.includes(word)));
}

/** Removes the secret, whether plain, JSON-escaped, URL-encoded or in base64. */
export function scrubText(text: string, secret: string): string {
  if (!mayContainSecret(text, secret)) return text;
  return detectors.memo(secret).pattern().matcher(text).replaceAll(REDACTED);
}

function scrubValue(value: Json, secret: string): Json {
  if (typeof value === "string") return scrubText(value, secret);
  if (isNumber(value)) return scrubText(String(value), secret) === String(value) ? value : REDACTED;
  if (Array.isArray(value)) return value.map((item) => scrubValue(item, secret));
  return isJsonObject(value) ? scrubObject(value, secret) : value;
}

/** Scrubs keys and values. It recurses, so the depth must have been checked. */
export function scrubObject(object: JsonObject, secret: string): JsonObject {
  return Object.fromEntries(
    Object.entries(object).map(([key, value]) => [scrubText(key, secret), scrubValue(value, secret)]),
  );
}

/** A progress message comes from the upstream too, so it could contain the credential. */
export function scrubProgress(progress: CallProgress, secret: string | undefined): CallProgress {
  if (!secret || progress.message === undefined) return progress;
  return { ...progress, message: scrubText(progress.message, secret) };
}
