// Finds trailers anywhere in a commit message. git reads only the last paragraph, but a squash merge joins the
// messages of several commits, may indent or bullet them, and adds paragraphs of its own.

const BULLET = /^[*+-]\s+/;
const TRAILER = /^([A-Za-z][\w-]*)\s*:\s*(?!\/\/)(\S.*)$/;
/** Markdown's code fences, and the comments in which a pull request template gives its instructions. */
const VERBATIM = [
  ["```", "```"],
  ["~~~", "~~~"],
  ["<!--", "-->"],
] as const;
const REVERT = /^(This reverts|Reverts?) /;
/** In a revert, what follows such a line is the old message, even if it is not indented. */
const ORIGINAL_MESSAGE = /\b(original|said|message was)\b/i;
/** A heading such as `Squashed commits:` introduces the author's own messages, not a quotation. */
const COMMIT_LIST = /\bsquash|\bcommits:$/i;

interface Line {
  text: string;
  indent: number;
}

/** The lines, with those in fences and comments made blank. */
function readLines(message: string): Line[] {
  let closer: string | undefined;
  return message.split(/\r\n?|\n/).map((raw) => {
    const text = raw.trim();
    const opened = closer ? undefined : VERBATIM.find(([opener]) => text.startsWith(opener));
    closer ??= opened?.[1];
    if (closer === undefined) return { text, indent: raw.length - raw.trimStart().length };
    if (text.includes(closer, opened?.[0].length)) closer = undefined;
    return { text: "", indent: 0 };
  });
}

/** Makes quoted lines blank: those indented below a line that ends in a colon, or that announces a revert. */
function withoutQuotations(lines: Line[]): string[] {
  let quotesPast = Number.POSITIVE_INFINITY;
  let reverts = false;
  return lines.map(({ text, indent }) => {
    if (text === "" || indent > quotesPast) return "";
    const introduces = text.endsWith(":") && !COMMIT_LIST.test(text) && !BULLET.test(text);
    reverts ||= REVERT.test(text);
    if (reverts && introduces && ORIGINAL_MESSAGE.test(text)) quotesPast = indent - 1;
    else quotesPast = introduces || REVERT.test(text) ? indent : Number.POSITIVE_INFINITY;
    return text;
  });
}

/** Whether a line between these two is part of a sentence. A missing full stop alone does not show that. */
function isInSentence(before: string, after: string): boolean {
  if (TRAILER.test(before) || BULLET.test(before) || TRAILER.test(after)) return false;
  return /[,:]$/.test(before) || (/\p{L}$/u.test(before) && /^\p{Ll}/u.test(after));
}

/** The values of the lines that say only `key: value`, other than the subject, quotations and parts of sentences. */
export function trailerValues(message: string, key: string): string[] {
  const body = withoutQuotations(readLines(message)).slice(1);
  return body.flatMap((line, index) => {
    const [, name, value = ""] = TRAILER.exec(line.replace(BULLET, "")) ?? [];
    if (name?.toLowerCase() !== key.toLowerCase()) return [];
    return !BULLET.test(line) && isInSentence(body[index - 1] ?? "", body[index + 1] ?? "") ? [] : [value];
  });
}
