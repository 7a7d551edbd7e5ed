// Lays records out as one Slack message: in full if they fit, then as a line each, and the rest as counts.
import { groupedBy } from "../../core/collections.ts";
import type { JsonObject } from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { formatNumber } from "../../core/text/format.ts";
import type { AuditRecord } from "../audit/record-format.ts";
import type { Contents, NextStep, Notice } from "./notice.ts";
import { noticeOf } from "./slack-notices.ts";
import {
  bold,
  code,
  type Inline,
  inline,
  joined,
  link,
  plain,
  preformatted,
  richText,
  section,
  spelledOut,
  visibleLine,
} from "./slack-rich-text.ts";

const MAX_BLOCKS = 50;
const MAX_TEXT_LENGTH = 4_000;
/** Slack documents no limit on all blocks together, but its users find them refused from about 13,200 characters. */
const MAX_BLOCKS_LENGTH = 12_000;

/** More records than this are a burst, in which routine ones are only counted. */
const MAX_SHOWN_IN_FULL = 5;
/** The characters that one record's arguments may take. The first that fits is used. */
const CONTENT_LENGTHS = [3_000, 1_000, 300];
const MAX_FIELDS = 20;
const MAX_FACT_LENGTH = 300;
/** So many of a summary's counts say whom they are about, and where to look. */
const DETAILED_COUNTS = 4;

/**
 * One block, and its lines in the message's `text`, which notifications show. Slack parses that field, and so do
 * services that imitate its webhooks, each in its own way. So it has no untrusted text at all.
 */
interface Entry {
  block: JsonObject;
  text: string;
}

function stepInline({ label, url, command }: NextStep): Inline {
  return url ? link(url, label) : inline`${plain(label)}: ${command}`;
}

function stepText({ label, url, command }: NextStep): string {
  return url ? `<${url.replaceAll("&", "&amp;")}|${label}>` : `${label}: \`${command}\``;
}

/** A line for each field, and each is cut by itself, so that a long one cannot hide the next. */
function contentElements({ label, fields, isPartial }: Contents, length: number): JsonObject[] {
  if (!fields) return [];
  const lines = Object.entries(fields).map((field) => field.map((part) => stringifyJson(part)).join(": "));
  if (lines.length === 0 && !isPartial) return [];
  const shown: string[] = [];
  let room = length;
  // Shortest first, so that what a short field leaves over goes to the long ones.
  const byLength = [...lines.slice(0, MAX_FIELDS).entries()].sort(([, a], [, b]) => a.length - b.length);
  for (const [done, [index, line]] of byLength.entries()) {
    shown[index] = visibleLine(line, Math.floor(room / (byLength.length - done)));
    room -= shown[index].length;
  }
  const isCut =
    isPartial || lines.some((line, index) => line.length > length || shown[index] !== spelledOut(line));
  // The warning comes first, because Slack folds the end of a long message away.
  const heading = isCut ? bold(`${label}, cut short (this is not all of it):`) : plain(`${label}:`);
  return [section([heading]), ...(shown.length > 0 ? [preformatted(shown)] : [])];
}

function fullEntry(notice: Notice, contentLength: number): Entry {
  const { title, sentence, facts = {}, contents = [], next } = notice;
  const factLines = Object.entries(facts).flatMap(([name, value]) =>
    value
      ? [inline`${plain(`${name}: `)}${typeof value === "string" ? code(value, MAX_FACT_LENGTH) : value}`]
      : [],
  );
  const block = richText([
    section([bold(title), sentence, ...factLines, stepInline(next)]),
    ...contents.flatMap((each) => contentElements(each, contentLength)),
  ]);
  return { block, text: `${title}. ${stepText(next)}` };
}

function lineEntry({ title, sentence, next }: Notice): Entry {
  const line = inline`${plain(`${title}: `)}${sentence}. ${stepInline(next)}`;
  return { block: richText([section([line])]), text: `${title}. ${stepText(next)}` };
}

function commonestTopics(notices: Notice[]): Inline {
  const groups = [...groupedBy(notices, ({ topic }) => topic)].sort(([, a], [, b]) => b.length - a.length);
  const counts = groups
    .slice(0, 3)
    .map(([topic, { length }]) => inline`${code(topic, 60)}${plain(` ${formatNumber(length)}`)}`);
  return joined(groups.length > 3 ? [...counts, plain("others")] : counts, ", ");
}

function urgentFirst(notices: Notice[]): Notice[] {
  return ["action", "news", "routine"].flatMap((level) => notices.filter(({ urgency }) => urgency === level));
}

function summaryEntry(notices: Notice[]): Entry {
  const counts = [...groupedBy(urgentFirst(notices), ({ title }) => title)].map(([title, group], index) => {
    const count = `${formatNumber(group.length)} × ${title}`;
    const latest = group.at(-1);
    if (!latest || index >= DETAILED_COUNTS) return { line: plain(count), text: count };
    const next = latest.list ?? latest.next;
    return {
      line: inline`${bold(count)} (${commonestTopics(group)}). ${stepInline(next)}`,
      text: `${count}. ${stepText(next)}`,
    };
  });
  return {
    block: richText([section(counts.map(({ line }) => line))]),
    text: counts.map(({ text }) => text).join("\n"),
  };
}

/** The first of each group, then the second of each, and so on. */
function takingTurns(notices: Notice[], groupOf: (notice: Notice) => string): Notice[] {
  return [...groupedBy(notices, groupOf).values()]
    .flatMap((group) => [...group.entries()])
    .sort(([a], [b]) => a - b)
    .map(([, notice]) => notice);
}

/** Most urgent first. Titles take turns, and topics within a title, so that no kind or caller crowds out the others. */
function byPriority(notices: Notice[]): Notice[] {
  const byTopic = takingTurns(notices, ({ title, topic }) => `${title} ${topic}`);
  return urgentFirst(takingTurns(byTopic, ({ title }) => title));
}

function fits({ text, blocks }: { text: string; blocks: JsonObject[] }): boolean {
  // How Slack counts is not known, so each character counts as the longest form that JSON commonly gives it.
  const length = JSON.stringify(blocks)
    .replaceAll("/", "\\/")
    .replace(/[^ -~]/g, "\\u0000").length;
  return blocks.length <= MAX_BLOCKS && length <= MAX_BLOCKS_LENGTH && text.length <= MAX_TEXT_LENGTH;
}

/** The body of a request to an incoming webhook, for one record or for a burst of them. */
export function slackMessage(records: AuditRecord[]): JsonObject {
  const notices = records.map(noticeOf);
  const ranked = byPriority(notices);

  /** The first `count` by priority get an entry each, in the order in which they happened. */
  const layOut = (count: number, entryOf: (notice: Notice) => Entry) => {
    const shown = new Set(ranked.slice(0, count));
    const entries = notices.filter((notice) => shown.has(notice)).map(entryOf);
    if (count < ranked.length) entries.push(summaryEntry(notices.filter((notice) => !shown.has(notice))));
    const text = entries.map((entry) => entry.text).join("\n");
    return { text, blocks: entries.map(({ block }) => block), unfurl_links: false, unfurl_media: false };
  };

  const isBurst = notices.length > MAX_SHOWN_IN_FULL;
  const wanted = notices.filter(({ urgency }) => !isBurst || urgency !== "routine").length;
  for (const length of wanted <= MAX_SHOWN_IN_FULL ? CONTENT_LENGTHS : []) {
    const message = layOut(wanted, (notice) => fullEntry(notice, length));
    if (fits(message)) return message;
  }
  for (let count = Math.min(wanted, MAX_BLOCKS); ; count--) {
    const message = layOut(count, lineEntry);
    if (count === 0 || fits(message)) return message;
  }
}
