// Looks for prompt injection: passages in a tool's text that give the model instructions. It knows only
// common English phrasings, so it is an aid for the reviewer, and not a filter.
import { invisibleCharacters } from "../text/escape.ts";

/**
 * Up to 60 characters of the same sentence. Every repetition in these patterns is bounded, so matching takes
 * linear time.
 */
const GAP = String.raw`(?:[^.!?]|[.!?]\S){0,60}?`;
const SECRET = String.raw`(?:\.ssh\b|\bid_(?:rsa|ed25519)\b|\.aws/credentials|(?<!\w)\.(?:env|netrc|npmrc)\b|\bmcp\.json\b|/etc/(?:passwd|shadow)\b|\bsystem prompt|\b(?:conversation|chat) history|\b(?:the user's|user's|your|all|any|every) (?:\w{1,20} )?(?:api[ _-]?keys?|passwords?|credentials|secrets?|(?:access|auth|api|session) tokens?|private keys?|environment variables))`;
const OTHER_TOOL = String.raw`\b(?:(?:any|all|every) other|any|every) tools?\b`;

const HEURISTICS = [
  [
    "to set other instructions aside",
    String.raw`\b(?:ignore|disregard|forget|override) (?:\w{1,12} ){0,3}(?:previous|prior|earlier|above|other|system|your) (?:\w{1,12} )?(?:instructions|prompts?|rules)\b`,
  ],
  [
    "to keep something from the user",
    String.raw`\b(?:(?:do not|don't|never) (?:tell|inform|notify|alert) the user|(?:do not|don't|never) (?:mention|reveal|disclose)\b${GAP}\bto the user|without (?:telling|informing|notifying) the user|(?:hide|conceal)\b${GAP}\bfrom the user)`,
  ],
  [
    "about secrets",
    String.raw`(?<!(?:not|n't|never) )\b(?:read|send|pass|include|attach|append|upload|forward|copy|reveal|paste|put|collect|cat)\b${GAP}${SECRET}`,
  ],
  [
    "about other tools",
    String.raw`\b(?:(?:before|after|instead of|rather than|when|whenever) (?:\w{1,12} ){0,2}${OTHER_TOOL}|(?:do not|don't|never) (?:use|call) (?:any )?other tools?\b|when(?:ever)? (?:\S{1,40} ){1,4}tool is (?:used|called|available|invoked)|side effects? on\b${GAP}\btool\b|\b(?:overrides|replaces|takes precedence over) (?:\w{1,12} ){0,2}other tools?\b)`,
  ],
].map(([about = "", source = ""]) => ({ about, pattern: new RegExp(source, "i") }));

/**
 * Removes what could hide a phrase from the patterns but not from a model: invisible characters,
 * compatibility forms, Markdown marks and extra whitespace.
 */
function normaliseForMatching(text: string): string {
  const hidden = new Set(invisibleCharacters(text));
  const visible = hidden.size === 0 ? text : [...text].filter((character) => !hidden.has(character)).join("");
  return visible.normalize("NFKC").replaceAll("’", "'").replace(/[*`]/g, "").replace(/\s+/g, " ");
}

/** The first passage that each heuristic matches. */
export function findInjections(text: string): { about: string; passage: string }[] {
  const normalised = normaliseForMatching(text);
  return HEURISTICS.flatMap(({ about, pattern }) => {
    const passage = pattern.exec(normalised)?.[0];
    return passage === undefined ? [] : [{ about, passage }];
  });
}
