import type { OutputOf } from "../../control/operations/list.ts";
import { alignColumns, formatCount } from "../../core/text/format.ts";
import type { Cli } from "../context.ts";

type KeyStatuses = OutputOf<"keyring_list">["keys"];

function keyAdvice({ id, position, state, connectors }: KeyStatuses[number]): string[] {
  if (state === "removable")
    return [`Key ${position} can leave the file. Keep a copy for as long as you keep older backups.`];
  if (state === "needed")
    return [`Key ${position} must stay until \`toolgrant keyring rotate\` has freed it.`];
  if (state === "encrypts") return [];
  return [
    `The key ${id} is not in the file. Put it back, or run \`toolgrant disable NAME --clear-secret\` for ${connectors.join(", ")}.`,
  ];
}

function keysText(keys: KeyStatuses): string {
  const rows = keys.map(({ position, id, state, values }) => [
    String(position ?? "-"),
    id,
    state,
    `${values}`,
  ]);
  return [...alignColumns([["KEY", "ID", "STATE", "VALUES"], ...rows]), "", ...keys.flatMap(keyAdvice)].join(
    "\n",
  );
}

export async function keyringListCommand(cli: Cli): Promise<void> {
  cli.print(await (await cli.client()).call("keyring_list", {}), ({ keys }) => keysText(keys));
}

export async function keyringRotateCommand(cli: Cli): Promise<void> {
  const rotated = await (await cli.client()).call("keyring_rotate", {});
  cli.print(
    rotated,
    ({ reencrypted, keys }) => `Encrypted ${formatCount(reencrypted, "value")} again.\n\n${keysText(keys)}`,
  );
  if (rotated.keys.length === 1)
    cli.note("The key file has one key. To replace it, add a new one above it first.");
  if (rotated.keys.some(({ state }) => state === "needed" || state === "missing")) cli.exitWith(1);
}
