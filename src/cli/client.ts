import { type Control, createControl } from "../control/control.ts";
import { type Actor, localAdmin } from "../control/identity/actor.ts";
import { invoke } from "../control/operations/invoke.ts";
import type { InputOf, OperationName, OutputOf } from "../control/operations/list.ts";
import { openDatabase } from "../io/postgres/open.ts";
import type { Settings } from "../io/settings.ts";

type Opened = Awaited<ReturnType<typeof openDatabase>>;

/** The command line's one way to live state. */
export interface Client {
  call<Name extends OperationName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>>;
  /** For what is never offered over a network, such as `apply`. */
  local: { control: Control; actor: Actor } & Pick<Opened, "embedded" | "migration">;
  close(): Promise<void>;
}

export async function openClient(
  settings: Settings,
  options: Parameters<typeof openDatabase>[1],
): Promise<Client> {
  const db = await openDatabase(settings, options);
  const control = createControl(db, settings);
  const actor = localAdmin();
  return {
    call: (name, input) => invoke(control, actor, name, input),
    local: { control, actor, embedded: db.embedded, migration: db.migration },
    close: control.close,
  };
}
