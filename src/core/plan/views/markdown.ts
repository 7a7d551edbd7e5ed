import { count } from "../../text/count.ts";
import { inertLine } from "../../text/inert.ts";
import { number, type Phrase } from "./phrase.ts";

/** GitHub's limit for one comment. */
const LONGEST_COMMENT = 65_536;
/** Kept for the title and for saying what was cut. */
const FRAME = 1_000;
/** Every section gets this much first, so that a long one cannot push out a warning below it. */
const SHARE = 2_000;
const LONGEST_SPAN = 400;
const LONGEST_DIFF = 20_000;
const MOST_PHRASES = 20;

function backticksAround(text: string, fewest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(fewest, longest + 1));
}

function clipped(text: string, most: number): string {
  if (text.length <= most) return text;
  const start = text.slice(0, most).replace(/\p{Cs}$/u, "");
  return `${start}… (${count(text.length - start.length, "more character")})`;
}

/** In a code span no mention, reference, link or HTML is live. Parsers disagree about `\|` in a table. */
function span(text: string, inTable: boolean): string {
  const line = clipped(inertLine(text), LONGEST_SPAN) || " ";
  const safe = inTable ? line.replace(/\\?\|/g, (pipe) => (pipe === "|" ? "\\|" : "\\\\u{7c}")) : line;
  const ticks = backticksAround(safe, 1);
  const pad = ticks.length > 1 ? " " : "";
  return `${ticks}${pad}${safe}${pad}${ticks}`;
}

export function inline(phrase: Phrase, inTable = false): string {
  return phrase.map((part) => (typeof part === "string" ? part : span(part.text, inTable))).join("");
}

/** A row whose cells hold one line for each phrase. */
export function tableRow(cells: readonly (readonly Phrase[])[]): string {
  return `| ${cells.map((lines) => lines.map((line) => inline(line, true)).join("<br>")).join(" | ")} |`;
}

export function tableHead(...names: string[]): string {
  return `| ${names.join(" | ")} |\n|${" --- |".repeat(names.length)}`;
}

export function bullet(phrase: Phrase): string {
  return `- ${inline(phrase)}`;
}

/** One cell or one list must not fill the comment. */
export function firstPhrases(phrases: readonly Phrase[]): readonly Phrase[] {
  const rest = phrases.length - MOST_PHRASES;
  return rest <= 1 ? phrases : [...phrases.slice(0, MOST_PHRASES), [`and ${number(rest)} more`]];
}

/** Inert lines in a block that opens on a click. A summary is HTML, where code spans do not work. */
export function foldedDiff(name: string, lines: readonly string[]): string {
  const label = clipped(inertLine(name), LONGEST_SPAN).replace(
    /[^\w ./-]/gu,
    (one) => `&#${one.codePointAt(0)};`,
  );
  const whole = lines.join("\n");
  const body = whole.length > LONGEST_DIFF ? `${clipped(whole, LONGEST_DIFF)} cut to fit` : whole;
  const fence = backticksAround(body, 3);
  return `<details><summary><code>${label}</code></summary>\n\n${fence}diff\n${body}\n${fence}\n\n</details>\n`;
}

export interface Section {
  head: string;
  /** What one item is called where some are cut. */
  noun: string;
  size: number;
  /** Items are written only as they are needed. */
  item(index: number): string;
}

export function section<T>(
  head: string,
  noun: string,
  items: readonly T[],
  write: (item: T) => string,
): Section {
  return { head, noun, size: items.length, item: (index) => write(items[index] as T) };
}

/** One comment. Earlier sections are cut last, items are kept whole, and the reader hears first what is missing. */
export function comment(title: string, sections: readonly Section[], command: string): string {
  const parts = sections.map((one) => ({ ...one, kept: [] as string[] }));
  let room = LONGEST_COMMENT - FRAME;
  const fill = (part: (typeof parts)[number], most: number): void => {
    const floor = Math.max(0, room - most);
    while (part.kept.length < part.size) {
      const item = part.item(part.kept.length);
      const cost = item.length + 1 + (part.kept.length === 0 ? part.head.length + 2 : 0);
      if (room - cost < floor) return;
      part.kept.push(item);
      room -= cost;
    }
  };
  for (const part of parts) fill(part, SHARE);
  for (const part of parts) fill(part, room);

  const cuts = parts
    .filter(({ kept, size }) => kept.length < size)
    .map(({ kept, size, noun }) => `${number(size - kept.length)} of ${count(size, noun)}`);
  const warning = `> **Cut to fit one comment:** ${cuts.join(", ")}. Run \`${command}\` to see everything.`;
  const blocks = parts
    .filter(({ kept }) => kept.length > 0)
    .map(({ head, kept }) => `${head}\n${kept.join("\n")}`);
  return [title, ...(cuts.length > 0 ? [warning] : []), ...blocks].join("\n\n").trimEnd();
}
