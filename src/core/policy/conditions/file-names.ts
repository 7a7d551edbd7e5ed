// The many spellings under which a server or a file system opens one file or folder. The checks that forbid a name
// use these. Every `segment` here is one part of a path, as `foldedSegments` returns it.
import { foldCase } from "./decode.ts";

/**
 * What a server may trim from either end of a name: white space, quotes, and `+`, which a form decoder turns into a
 * space. The other characters that languages trim are control characters, or are dropped by `decodeFully`.
 */
export const PADDING = String.raw`\s"'+`;
export const NAME_START = `^[${PADDING}]*`;
/** Windows also drops dots at the end. A URL ends a name at `?`, `#` or `;`, and NTFS at the `:` of a stream. */
export const NAME_END = `[.${PADDING}]*(?:$|[?#;:])`;

/** Besides the slashes, those that Windows turns into one when it converts to a legacy code page. */
const SEPARATOR = /[/\\\u2044\u2215\u2216¥₩]/;
const BLANK = new RegExp(`^${NAME_END}`);
/** The DOS alias that Windows gives a longer name: `PRIVAT~1.TXT`, or `PR3F0A~1.TXT` once those run out. */
const SHORT_NAME = new RegExp(
  String.raw`${NAME_START}([^.\s]{0,6})~([1-9]\d{0,6})(?:\.([^.${PADDING}?#;:]{1,3}))?${NAME_END}`,
);

/** Splits a decoded path. Folding case can undo Unicode normalisation, so that is done on both sides of it. */
export function foldedSegments(decoded: string): string[] {
  return foldCase(decoded.normalize("NFD")).normalize("NFC").split(SEPARATOR);
}

/** Whether a server may find no name in the segment, and skip it. */
export function mayBeBlank(segment: string): boolean {
  return BLANK.test(segment);
}

export function mayBeParent(segment: string): boolean {
  return BLANK.exec(segment)?.[0].includes("..") ?? false;
}

/** Which other characters a short name keeps depends on the machine, so only these are compared. */
function lettersAndDigits(text: string): string {
  return text.replace(/[^a-z0-9]/g, "");
}

const isAscii = (text: string): boolean => /^[ -~]*$/.test(text);

interface ShortName {
  /** The possible starts of the long name. */
  starts: string[];
  /** The start of its extension. */
  extension: string;
  /** If it is not, neither is the long name. */
  isAscii: boolean;
}

/** What the segment says about the long name behind it, if it is written like a short name. */
export function readShortName(segment: string): ShortName | undefined {
  if (!segment.includes("~")) return undefined;
  const [, base, number, extension = ""] = SHORT_NAME.exec(segment) ?? [];
  if (base === undefined || `${base}~${number}`.length > 8) return undefined;
  const starts = [base, base.replace(/[0-9a-f]{4}$/, "")].map(lettersAndDigits);
  return { starts, extension: lettersAndDigits(extension), isAscii: isAscii(base) };
}

function mayAbbreviate(name: string): (short: ShortName) => boolean {
  const letters = lettersAndDigits(name);
  const dot = name.lastIndexOf(".");
  const extension = dot > 0 ? lettersAndDigits(name.slice(dot)) : "";
  return (short) =>
    (short.isAscii || !isAscii(name)) &&
    extension.startsWith(short.extension) &&
    short.starts.some((start) => letters.startsWith(start));
}

/** Returns a test of whether a server may take a segment for one of the names, which must be folded like one. */
export function nameMatcher(names: readonly string[]): (segment: string) => boolean {
  const literals = names.map((name) => name.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replaceAll(" ", "[ +]"));
  const padded = new RegExp(`${NAME_START}(?:${literals.join("|")})${NAME_END}`);
  const abbreviations = names.map(mayAbbreviate);
  return (segment) => {
    if (padded.test(segment)) return true;
    const short = readShortName(segment);
    return short !== undefined && abbreviations.some((fits) => fits(short));
  };
}
