import { Fault } from "../../core/fault.ts";
import { quoted } from "../../core/text/escape.ts";
import { grantRolePrivileges } from "../../io/postgres/roles.ts";
import type { Cli } from "../context.ts";

export async function migrateCommand(
  cli: Cli,
  options: { brokerRole?: string; controllerRole?: string },
): Promise<void> {
  const { brokerRole, controllerRole } = options;
  if (brokerRole !== undefined && brokerRole === controllerRole)
    throw new Fault("invalid_input", "Brokers and controllers were given one role.", "Give each its own.");
  const { control, migration, embedded } = (await cli.client()).local;

  if ((brokerRole ?? controllerRole) !== undefined) {
    if (embedded)
      throw new Fault("invalid_input", "The embedded database has no roles.", "Set TOOLGRANT_DATABASE_URL.");
    await control.db.transaction(async (tx) => {
      if (brokerRole !== undefined) await grantRolePrivileges(tx, brokerRole, "broker");
      if (controllerRole !== undefined) await grantRolePrivileges(tx, controllerRole, "controller");
    });
  }
  cli.print(migration, ({ from, to }) =>
    [
      from === to
        ? `The schema is up to date, at version ${to}.`
        : `Migrated the schema from version ${from} to ${to}.`,
      ...Object.entries({ broker: brokerRole, controller: controllerRole }).flatMap(([kind, role]) =>
        role === undefined ? [] : `The role ${quoted(role)} may do what a ${kind} needs.`,
      ),
    ].join("\n"),
  );
}
