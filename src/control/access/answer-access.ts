// `access`: picks the kind of listing that a question asks for, and says what the listing cannot know.
import { Fault } from "../../core/fault.ts";
import type { AccessRow } from "../../core/plan/access-format.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { truncatedList } from "../../core/text/format.ts";
import type { Control } from "../control.ts";
import { paginate } from "../operations/paging.ts";
import type { LiveState } from "../state/live.ts";
import { accessBySubject, withLastUses } from "./by-subject.ts";
import type { AccessEntry, Caveat } from "./format.ts";
import {
  type AccessQuestion,
  accessAt,
  accessDuring,
  generationAt,
  parseEpoch,
  parsePeriod,
} from "./past-access.ts";

interface AccessRequest extends AccessQuestion {
  at?: string;
  since?: string;
  until?: string;
  by?: "subject";
  limit?: number;
  cursor?: string;
}

interface AccessAnswer {
  at: string;
  generation: string | null;
  commit: string | null;
  access: AccessEntry[];
  caveats: Caveat[];
  next: string | null;
}

const PAST_TOOLS: Caveat = {
  about: "server",
  message: "It is not known which tools were quarantined at the time.",
};

const KNOWN_SUBJECTS: Caveat = {
  about: "groups",
  message:
    "An Issuer's people have the groups that they were last seen with. Those who were never seen are here only if a Grant names them.",
};

/** Names the tools that these rows give, but that a broker refuses all the same. */
function refusedToolCaveats(state: LiveState, rows: readonly AccessRow[]): Caveat[] {
  const grants = new Set(state.policy.grants.map(({ grant }) => grant.metadata.name));
  const refused = rows.filter(({ connector, tool, grant, inactive }) => {
    const live = state.policy.connectors.get(connector)?.tools.get(tool);
    const isConfirmed = live !== undefined && ["confirmed", "compatible"].includes(state.toolStatus(live));
    return inactive === undefined && !(isConfirmed && grants.has(grant));
  });
  const names = [...new Set(refused.map(({ connector, tool }) => escapeLine(`${connector}.${tool}`)))];
  const why = `quarantined${state.strict ? ", stopped by the strict profile" : ""} or not yet confirmed with the server`;
  return names.length === 0
    ? []
    : [{ about: "server", message: `Granted, but for now ${why}: ${truncatedList(names, 10)}.` }];
}

export async function answerAccess(
  control: Control,
  { at: instant, since, until, by, limit, cursor, ...question }: AccessRequest,
): Promise<AccessAnswer> {
  const period = parsePeriod(instant, since, until);
  if (by && period)
    throw new Fault(
      "invalid_input",
      "Access by subject is for one moment.",
      "Give one time, or none for now.",
    );
  const at = period?.until ?? (instant === undefined ? Date.now() : parseEpoch(instant));
  const time = period ? new Date(at).toISOString() : (instant ?? null);
  const generation = await generationAt(control, time);

  const { rows, caveats } = by
    ? {
        rows: await accessBySubject(
          control,
          generation?.seq ?? 0,
          question,
          time,
          Number(cursor ?? 0) + (limit ?? Infinity),
        ),
        caveats: [KNOWN_SUBJECTS],
      }
    : await (period
        ? accessDuring(control, question, period)
        : accessAt(control, generation, question, time));
  const { page, next } = paginate(rows, { limit, cursor });
  const aboutTools =
    time === null
      ? refusedToolCaveats(await control.states.current(), page)
      : page.length > 0
        ? [PAST_TOOLS]
        : [];
  return {
    at: new Date(at).toISOString(),
    generation: generation?.id ?? null,
    commit: generation?.revision ?? null,
    access: by ? await withLastUses(control, page, time) : page,
    caveats: [...caveats, ...aboutTools],
    next,
  };
}
