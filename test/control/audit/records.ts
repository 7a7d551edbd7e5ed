import Value from "typebox/value";
import { expect } from "vitest";
import { AuditRecordSchema } from "../../../src/control/audit/record-format.ts";
import { readRecords } from "../../../src/control/audit/records.ts";
import { sealEvents } from "../../../src/control/audit/seal.ts";
import { readChain } from "../../../src/io/postgres/tables/chain.ts";

/** Seals the trail, and gives its records whose type starts with `type`. With `checked`, each must fit the schema. */
export async function recordsOf(
  world,
  type = "",
  { include = [], publicUrl = undefined, checked = true } = {},
) {
  const { db } = (await world.client()).local.control;
  await sealEvents(db);
  const { head } = await readChain(db);
  const records = [];
  for (let after = 0; after < head.seq; ) {
    const page = await readRecords(db, { after, through: head.seq }, { include, publicUrl });
    records.push(...page.records);
    after = page.through;
  }
  for (const record of checked ? records : [])
    expect(Value.Errors(AuditRecordSchema, record), record.type).toEqual([]);
  return records.filter((record) => record.type.startsWith(type));
}
