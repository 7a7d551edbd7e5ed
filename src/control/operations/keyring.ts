import Type, { type Static } from "typebox";
import { isFault } from "../../core/fault.ts";
import { closedObject } from "../../core/shape.ts";
import { lockConnections } from "../../io/postgres/tables/credentials.ts";
import { readSealed, replaceSealed, type SealedValue } from "../../io/postgres/tables/sealed.ts";
import { keyIdOf } from "../../io/secrets/keyring.ts";
import type { Control } from "../control.ts";
import { sealContext } from "../credentials/encryption.ts";
import { defineOperation } from "./define.ts";

const Keys = Type.Array(
  closedObject({
    id: Type.String(),
    position: Type.Union([Type.Integer(), Type.Null()], { description: "Among the file's keys, from 1." }),
    state: Type.Enum(["encrypts", "needed", "removable", "missing"]),
    values: Type.Integer({ description: "Stored revisions and logins that only this key opens." }),
    connectors: Type.Array(Type.String()),
  }),
);

async function keysOf({ db, keyring }: Control): Promise<Static<typeof Keys>> {
  const values = await readSealed(db);
  const inFile = keyring.keyIds();
  return [...new Set([...inFile, ...values.map(({ sealed }) => keyIdOf(sealed))])].map((id) => {
    const own = values.filter(({ sealed }) => keyIdOf(sealed) === id);
    const position = inFile.indexOf(id) + 1 || null;
    const use = own.length > 0 ? "needed" : "removable";
    const state = position === null ? "missing" : position === 1 ? "encrypts" : use;
    const connectors = [...new Set(own.map(({ connector }) => connector))].sort();
    return { id, position, state, values: own.length, connectors };
  });
}

function resealed({ keyring }: Control, value: SealedValue): string | undefined {
  const context = sealContext(value);
  try {
    return keyring.seal(keyring.unseal(value.sealed, context), context);
  } catch (error) {
    // It stays as it is, and its key is reported as missing or needed.
    if (!isFault(error, "keyring_unavailable")) throw error;
    return undefined;
  }
}

export const keyringList = defineOperation({
  name: "keyring_list",
  summary: "List the encryption keys, and say which are still needed.",
  who: "admin",
  route: "GET /keyring",
  input: closedObject({}),
  output: closedObject({ keys: Keys }),
  run: async ({ control }) => ({ keys: await keysOf(control) }),
});

export const keyringRotate = defineOperation({
  name: "keyring_rotate",
  summary: "Encrypt every stored credential again, under the first key of the key file.",
  who: "admin",
  route: "POST /keyring/rotate",
  input: closedObject({}),
  output: closedObject({ reencrypted: Type.Integer(), keys: Keys }),
  async run({ control, audited }) {
    const [newest] = control.keyring.keyIds();
    // One transaction, so that brokers reload once. A token that is refreshed meanwhile keeps its new value.
    const reencrypted = await audited(
      async (tx) => {
        await lockConnections(tx);
        let done = 0;
        for (const value of await readSealed(tx)) {
          const sealed = keyIdOf(value.sealed) === newest ? undefined : resealed(control, value);
          if (sealed !== undefined && (await replaceSealed(tx, value, sealed))) done++;
        }
        return done;
      },
      (done) => ({ key: newest, reencrypted: done }),
    );
    return { reencrypted, keys: await keysOf(control) };
  },
});
