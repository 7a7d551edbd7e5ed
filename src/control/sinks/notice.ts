// A notice is what a record tells a person: what happened, who did it, and what to do next.
import type { JsonObject } from "../../core/json.ts";
import type { AuditRecord } from "../audit/record-format.ts";
import { type Inline, linkTarget } from "./slack-rich-text.ts";

export interface Notice {
  /** In toolgrant's own words only. A burst is summed up by it. */
  title: string;
  sentence: Inline;
  /** Whom or what it is about, for the summary of a burst. */
  topic: string;
  /** `action` waits for a person, and `routine` comes by the thousand. */
  urgency: "action" | "news" | "routine";
  facts?: Record<string, string | Inline | null | undefined>;
  contents?: Contents[];
  next: NextStep;
  /** Where to find all of its kind. */
  list?: NextStep;
}

/** Arguments, a result or an admin event's input. */
export interface Contents {
  label: string;
  fields: JsonObject | null | undefined;
  /** The record itself has only a part. */
  isPartial?: boolean;
}

/** None of it is untrusted text. The command is for an installation that has no public URL. */
export interface NextStep {
  label: string;
  url: string | undefined;
  command: string;
}

export type Part<Key extends keyof AuditRecord> = NonNullable<AuditRecord[Key]>;

/** A name as part of a command that somebody will paste into a shell. */
export function word(name: string): string {
  return /^[a-z\d][a-z\d-]{0,79}$/i.test(name) ? name : "NAME";
}

export function step(label: string, url: string | null | undefined, command: string): NextStep {
  return { label, url: linkTarget(url), command: `toolgrant ${command}` };
}
