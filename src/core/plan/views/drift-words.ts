// The wording of a drift report, shared by the terminal and Markdown views.
import { groupedBy } from "../../collections.ts";
import { formatCount, formatNumber } from "../../text/format.ts";
import type { DriftEntry, DriftReport } from "../drift-format.ts";
import { commandPhrase, listPhrase, type Phrase, say, sentencePhrase } from "./phrase.ts";

/** The entries of one type, and what to do about them. */
interface DriftGroup {
  heading: string;
  entries: DriftEntry[];
  next: Phrase[];
}

/** In the order shown: the types of drift that can stop calls come first. */
const HEADINGS = {
  upstream: "Changed upstream",
  credential: "Credentials",
  database: "Edited in the database",
  git: "Not yet applied",
};
const MAX_STEPS = 5;
const MAX_TOOLS = 12;

export function driftGroups({ drift }: DriftReport): DriftGroup[] {
  const byType = groupedBy(drift, ({ type }): string => type);
  return Object.entries(HEADINGS).flatMap(([type, heading]) => {
    const entries = (byType.get(type) ?? []).toSorted((a, b) => urgency(b) - urgency(a));
    return entries[0] === undefined ? [] : [{ heading, entries, next: nextSteps(entries[0].type, entries) }];
  });
}

/** Highest for a blocked tool that some Grant gives, then for a blocked tool that none gives. */
function urgency({ callable, grants = [] }: DriftEntry): number {
  return callable === false ? 1 + Math.min(grants.length, 1) : 0;
}

function nextSteps(type: DriftEntry["type"], entries: readonly DriftEntry[]): Phrase[] {
  switch (type) {
    case "git":
      return [
        say`Run ${commandPhrase("toolgrant plan")}, then ${commandPhrase("toolgrant apply")}. With a controller, ${commandPhrase("toolgrant status")} says what it waits for.`,
      ];
    case "database":
      return [
        say`A controller heals these within a minute; without one, run ${commandPhrase("toolgrant apply")}. Find out who writes to the database.`,
      ];
    case "credential":
      return [
        say`To use a changed secret, give its Connector a new ${"auth.revision"} and run ${commandPhrase("toolgrant review")}. Otherwise put the old secret back.`,
      ];
    case "upstream":
      return upstreamSteps(entries);
  }
}

function upstreamSteps(entries: readonly DriftEntry[]): Phrase[] {
  const changed = entries.filter(({ upstream }) => upstream !== "back");
  const connectors = [...new Set(changed.map(({ connector, name }) => connector ?? name))];
  const commands = listPhrase(
    connectors.map((name) => `toolgrant review ${name} --update-grants`),
    MAX_STEPS,
    commandPhrase,
  );
  const review = say`Read the changes. To accept them, run ${commands} and commit the result.`;
  const wait = say`A tool that is back is released once it is steady. ${commandPhrase("toolgrant drift --discover")} checks it again now.`;
  return [...(changed.length > 0 ? [review] : []), ...(changed.length < entries.length ? [wait] : [])];
}

export function entryName({ kind, name, connector = name, tool }: DriftEntry): string {
  return tool === undefined ? `${kind}/${name}` : `${connector}.${tool}`;
}

export function grantsWords({ grants }: DriftEntry): Phrase[] {
  if (grants === undefined) return [];
  return [
    grants.length === 0
      ? say`No Grant gives it.`
      : say`Touches ${listPhrase(
          grants.map((name) => `Grant/${name}`),
          5,
        )}.`,
  ];
}

export const NEW_TOOLS_HEADING = "Not reviewed (not drift; nobody can call these)";

export function newToolsWords({ newTools }: DriftReport): Phrase[] {
  return [...groupedBy(newTools, ({ connector }) => connector)].map(([connector, tools]) => {
    const names = tools.map(({ tool }) => tool);
    const all =
      names.length > MAX_TOOLS + 1
        ? say`; ${commandPhrase(`toolgrant discover ${connector}`)} lists them all`
        : [];
    return say`${connector}: ${listPhrase(names, MAX_TOOLS)}${all}`;
  });
}

export function uncheckedWords({ unchecked }: DriftReport): Phrase[] {
  return unchecked.map(
    ({ type, name, reason }) =>
      say`${[type]}${name === undefined ? [] : say` ${name}`}: ${sentencePhrase(reason)}`,
  );
}

/** `3 differences: 2 upstream, 1 git. 1 tool cannot be called.` */
export function driftSummary({ drift, unchecked }: DriftReport): string {
  if (drift.length === 0) return unchecked.length === 0 ? "No drift." : "No drift in what could be checked.";
  const byType = [...groupedBy(drift, ({ type }) => type)].map(
    ([type, all]) => `${formatNumber(all.length)} ${type}`,
  );
  const blocked = drift.filter(({ callable }) => callable === false).length;
  const stopped = blocked === 0 ? "" : ` ${formatCount(blocked, "tool")} cannot be called.`;
  return `${formatCount(drift.length, "difference")}: ${byType.join(", ")}.${stopped}`;
}
