import { LRUCache } from "lru-cache";
import { batched } from "../../concurrency/batch.ts";
import { createLog, type Log } from "../../io/log.ts";
import { writeJournal } from "../../io/postgres/tables/admission.ts";
import { activeKeysByHash } from "../../io/postgres/tables/keys.ts";
import type { Control } from "../control.ts";
import { runHolders } from "../runs/actor.ts";
import type { Actor } from "./actor.ts";
import { keyActor } from "./admins.ts";
import type { IdentifyJwt } from "./jwt.ts";
import { hashToken, isRunToken, isToken } from "./tokens.ts";

export interface Authenticator {
  /**
   * May answer from memory, since who a token stands for never changes: `confirm` it, or have admission do so.
   * `resource` is the public URL that the token was sent to.
   */
  identify(token: string, resource?: string): Promise<Actor | undefined>;
  /** Asks the database whether its key, its run and its Issuer still stand. Holds are not looked at. */
  confirm(actor: Actor): Promise<boolean>;
  /** Call it when an actor has been found expired or revoked. */
  forget(actor: Actor): void;
}

export function createAuthenticator(
  control: Control,
  log: Log = createLog(control.settings.logLevel),
): Authenticator {
  const { db, states, settings } = control;
  let jwt: Promise<IdentifyJwt> | undefined;
  const known = new LRUCache<string, Actor>({ max: 10_000 });
  const hashes = new WeakMap<Actor, string>();
  const forget = (actor: Actor): void => void known.delete(hashes.get(actor) ?? "");

  const keyHolder = batched(async (wanted: string[]): Promise<(Actor | undefined)[]> => {
    const keys = new Map((await activeKeysByHash(db, wanted)).map((key) => [key.hash, key]));
    return wanted.map((hash) => {
      const key = keys.get(hash);
      return key && keyActor(settings, key);
    });
  });
  const runHolder = batched((wanted: string[]) => runHolders(db, wanted));
  const standing = batched((actors: Actor[]) =>
    writeJournal(
      db,
      actors.map(({ keyId, run }) => ({ version: "", keyId, runId: run?.id })),
      [],
    ),
  );

  return {
    async identify(token, resource) {
      if (!token.startsWith("tg")) {
        jwt ??= import("./jwt.ts").then(({ createJwtIdentifier }) => createJwtIdentifier(control, log));
        return (await jwt)(token, resource);
      }
      const holder = isToken(token) ? keyHolder : isRunToken(token) ? runHolder : undefined;
      if (holder === undefined) return undefined;
      const hash = hashToken(token);
      const remembered = known.get(hash);
      if (remembered) return remembered;
      const actor = await holder(hash);
      if (actor === undefined) return undefined;
      known.set(hash, actor);
      hashes.set(actor, hash);
      return actor;
    },
    async confirm(actor) {
      const vouchedFor = actor.holdsUnder?.((await states.current()).policy) ?? true;
      const stands = vouchedFor && (await standing(actor)) !== "unauthorized";
      if (!stands) forget(actor);
      return stands;
    },
    forget,
  };
}
