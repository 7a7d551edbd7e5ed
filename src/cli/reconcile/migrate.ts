import type { Cli } from "../context.ts";

export async function migrate(cli: Cli): Promise<void> {
  const { migration } = (await cli.client()).local;
  cli.print(migration, ({ from, to }) =>
    from === to
      ? `The schema is up to date, at version ${to}.`
      : `Migrated the schema from version ${from} to ${to}.`,
  );
}
