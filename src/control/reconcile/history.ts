import Type, { type Static } from "typebox";
import { groupedBy } from "../../core/collections.ts";
import { HISTORY_KINDS } from "../../core/status/history-kinds.ts";
import { closedObject, orNull } from "../../core/typebox.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { sampleChanges } from "../../io/postgres/tables/generations.ts";
import { searchAdminEvents, searchGenerations } from "../../io/postgres/tables/history.ts";
import { Time, textLine } from "../operations/fields.ts";
import { NextCursor, paginateRows } from "../operations/paging.ts";

const MAX_CHANGES_SHOWN = 20;
/** No row comes before this `seq`, so it is the cursor of a list that has ended. */
const END = "0";

export const HistoryQuerySchema = closedObject({
  kinds: Type.Optional(
    Type.Array(Type.Enum(HISTORY_KINDS), {
      description:
        "applied is the generations. Left out, everything, with an `apply` act for each generation.",
    }),
  ),
  by: Type.Optional(textLine(256, "A subject, or the name or address of a commit's author.")),
  search: Type.Optional(
    textLine(400, "A part of an act or its details, or of a generation or what it changed."),
  ),
  since: Type.Optional(Time),
  until: Type.Optional(Time),
  limit: Type.Optional(
    Type.Integer({ minimum: 1, maximum: 10_000, description: "Of each list. Default 20." }),
  ),
  cursor: Type.Optional(
    Type.String({ pattern: "^[0-9]{1,15}-[0-9]{1,15}$", title: "the `next` of an earlier page" }),
  ),
});

export const HistorySchema = closedObject({
  generations: Type.Array(
    closedObject({
      id: Type.String(),
      seq: Type.Integer(),
      at: Type.String(),
      by: Type.String(),
      author: orNull(
        Type.String({ description: "The commit's, as git has it. Null unless a controller applied it." }),
      ),
      revision: orNull(Type.String()),
      summary: orNull(Type.String()),
      created: Type.Integer(),
      updated: Type.Integer(),
      deleted: Type.Integer(),
      changes: Type.Array(closedObject({ action: Type.String(), kind: Type.String(), name: Type.String() }), {
        description: `The first ${MAX_CHANGES_SHOWN}.`,
      }),
    }),
  ),
  acts: Type.Array(
    closedObject({
      at: Type.String(),
      by: Type.String(),
      action: Type.String(),
      details: Type.Record(Type.String(), Type.Unknown()),
    }),
  ),
  next: NextCursor,
});

/** A page of each of the two lists. One cursor says where both have stopped. */
export async function readHistory(
  db: Queryable,
  { cursor, limit = 20, ...filter }: Static<typeof HistoryQuerySchema>,
): Promise<Static<typeof HistorySchema>> {
  const [generationCursor, actCursor] = cursor?.split("-") ?? [];
  const kinds = filter.kinds ?? HISTORY_KINDS;
  const generations = await paginateRows(
    { cursor: kinds.includes("applied") ? generationCursor : END, limit },
    (range) => searchGenerations(db, { ...filter, ...range }),
  );
  const acts = await paginateRows(
    { cursor: kinds.some((kind) => kind !== "applied") ? actCursor : END, limit },
    (range) => searchAdminEvents(db, { ...filter, ...range }),
  );
  const seqs = generations.rows.map(({ seq }) => seq);
  const changes = groupedBy(await sampleChanges(db, seqs, MAX_CHANGES_SHOWN), ({ seq }) => seq);
  return {
    generations: generations.rows.map((generation) => ({
      ...generation,
      changes: changes.get(generation.seq)?.map(({ action, kind, name }) => ({ action, kind, name })) ?? [],
    })),
    acts: acts.rows.map(({ seq: _seq, ...act }) => act),
    next: (generations.next ?? acts.next) && `${generations.next ?? END}-${acts.next ?? END}`,
  };
}
