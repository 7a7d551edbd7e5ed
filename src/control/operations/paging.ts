import Type from "typebox";
import { orNull } from "../../core/typebox.ts";

/** The input fields of a list that is paged in memory. */
export const PAGING = {
  limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 100_000, description: "Left out, everything." })),
  cursor: Type.Optional(
    Type.String({ pattern: "^[0-9]{1,15}$", description: "The `next` of an earlier page." }),
  ),
};

export const NextCursor = orNull(Type.String({ description: "The `cursor` of the next page." }));

export function paginate<Item>(
  items: Item[],
  { limit = items.length, cursor = "0" }: { limit?: number; cursor?: string },
): { page: Item[]; next: string | null } {
  const end = Number(cursor) + limit;
  return { page: items.slice(Number(cursor), end), next: end < items.length ? String(end) : null };
}

/** The input fields of a list that is paged in the database. */
export const ROW_PAGING = {
  ...PAGING,
  limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 100_000, description: "Default 50." })),
};

/** Reads one page of rows, newest first. It asks for one row too many, to learn whether another page follows. */
export async function paginateRows<Row extends { seq: number }>(
  { cursor, limit = 50 }: { cursor?: string; limit?: number },
  read: (range: { before: number | undefined; limit: number }) => Promise<Row[]>,
): Promise<{ rows: Row[]; next: string | null }> {
  const found = await read({ before: cursor === undefined ? undefined : Number(cursor), limit: limit + 1 });
  const rows = found.slice(0, limit);
  return { rows, next: found.length > limit ? String(rows.at(-1)?.seq) : null };
}
