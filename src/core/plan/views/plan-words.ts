// The wording of a plan, shared by the terminal, Markdown and the console.
import type { Hold } from "../../policy/format.ts";
import { escapedDiffLines, escapeLine } from "../../text/escape.ts";
import { formatCount, formatNumber } from "../../text/format.ts";
import type { Plan, PlanNotice, PlannedChange } from "../plan-format.ts";
import { commandPhrase, listPhrase, type Phrase, say, sentencePhrase } from "./phrase.ts";
import { addedSinkWords, changedSinkWords, recordWords } from "./sink-words.ts";

export const NO_ACCESS_CHANGE = "Nobody gains or loses a tool.";

/** `2 to add, 1 to change, 1 to remove.` */
export function planSummary({ changes }: Plan): string {
  const verbs = { create: "add", update: "change", delete: "remove" };
  const counts = Object.entries(verbs).flatMap(([action, verb]) => {
    const amount = changes.filter((change) => change.action === action).length;
    return amount === 0 ? [] : `${formatNumber(amount)} to ${verb}`;
  });
  return counts.length === 0 ? "No changes." : `${counts.join(", ")}.`;
}

function credentialWords(notice: Extract<PlanNotice, { secret: string }>, sender: string): Phrase {
  const { secret, origin, knownOrigin } = notice;
  const soFar = knownOrigin === undefined ? [] : say` So far it goes to ${knownOrigin}.`;
  const tokens = "asToken" in notice ? ["the tokens that it gets with "] : [];
  const signatures = "asSignature" in notice ? ["signatures made with "] : [];
  return say`A credential goes to a new host: ${sender} sends ${[...tokens, ...signatures]}${secret} to ${origin}.${soFar}`;
}

export function noticeWords(notice: PlanNotice): Phrase {
  switch (notice.type) {
    case "credential_to_new_host":
      return credentialWords(notice, `Connector/${notice.connector}`);
    case "issuer_secret_to_new_host":
      return credentialWords(notice, `Issuer/${notice.issuer}`);
    case "sink_secret_to_new_host":
      return credentialWords(notice, `Sink/${notice.sink}`);
    case "sink_added":
      return addedSinkWords(notice);
    case "sink_change":
      return changedSinkWords(notice);
    case "sink_removed":
      return say`${`Sink/${notice.sink}`} is removed, so ${notice.origin} gets no more records from it, not even those that are still waiting.`;
    case "record_change":
      return recordWords(notice);
    case "overlaps_held_grant": {
      const tools = listPhrase(
        notice.tools.map((tool) => `${notice.connector}.${tool}`),
        3,
      );
      return say`${`Grant/${notice.grant}`} overlaps the held ${`Grant/${notice.held}`} on ${tools}. The hold does not stop it.`;
    }
    case "invalid_base":
      return notice.comparedWith === undefined
        ? say`The base ${notice.ref} is not valid, so it was never applied. Merging also applies earlier changes that this plan may not show.`
        : say`The base ${notice.ref} is not valid, so it was never applied. This plan starts from the last valid commit, ${notice.comparedWith.slice(0, 12)}.`;
    case "callers_change": {
      const verb = notice.access === "mixed" ? "changes" : notice.access;
      const what =
        notice.kind === "Issuer"
          ? "whose tokens identify a caller, or on what terms"
          : "who can start which runs, where, or on what terms";
      return say`${`${notice.kind}/${notice.name}`} ${[verb]} ${[what]}. Read its diff.`;
    }
    case "prune_guard": {
      const share = [`${formatNumber(notice.removed)} of ${formatCount(notice.of, "object")}`];
      return say`This removes ${share}. That needs ${commandPhrase("apply --allow-prune")}, or the commit trailer ${commandPhrase("Allow-Prune: yes")}.`;
    }
    case "access_remains": {
      const through = listPhrase(
        notice.through.map((grant) => `Grant/${grant}`),
        3,
      );
      return say`Access that ${`Grant/${notice.grant}`} no longer gives remains through ${through}.`;
    }
  }
}

export function holdWords({ by, at, until, reason }: Hold): Phrase {
  const end = {
    restore: say`until restored`,
    "valid-commit": say`until a valid commit is applied`,
    applied: say`until its proposal is applied`,
  }[until];
  return say`${sentencePhrase(reason)} (by ${by} on ${at.slice(0, 10)}, ${end})`;
}

/** `file:line` of a changed object. A deleted object has only its file. */
export function changeLocation({ action, file, line }: PlannedChange): string {
  return action === "delete" ? file : `${file}:${line}`;
}

/**
 * A reviewer can read a new object in the commit itself. So a plan shows only the start of one, and none if there
 * are many.
 */
const MAX_CREATES_SHOWN = 10;
const MAX_CREATE_LINES = 30;
/** Matches the lines shown of a new Review: its own fields, and each tool's name, `effect` and `as`. */
const REVIEW_OUTLINE = /^\+( {2}(?!discovery:)\S| {4}\S| {6}(effect|as): )/;

/**
 * Returns a function that gives the lines to show of a change's diff: all for an update, the start for a create,
 * and none for a delete.
 */
export function diffsToShow({ changes }: Plan): (change: PlannedChange) => string[] {
  const fewCreates = changes.filter(({ action }) => action === "create").length <= MAX_CREATES_SHOWN;
  return (change) => {
    const { action, kind, file } = change;
    if (action === "update") return escapedDiffLines(change.diff);
    if (action === "delete" || !fewCreates) return [];
    const lines = escapedDiffLines(change.diff);
    const spec = lines.slice(lines.indexOf("+spec:") + 1);
    const outline = kind === "Review" ? spec.filter((line) => REVIEW_OUTLINE.test(line)) : spec;
    const shown = outline.length === MAX_CREATE_LINES + 1 ? outline : outline.slice(0, MAX_CREATE_LINES);
    const rest = spec.length - shown.length;
    return rest === 0 ? shown : [...shown, `… ${formatCount(rest, "more line")} in ${escapeLine(file)}`];
  };
}
