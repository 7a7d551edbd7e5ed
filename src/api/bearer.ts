import type { Control } from "../control/control.ts";
import { refuseIfHeld } from "../control/holds/refuse.ts";
import type { Actor } from "../control/identity/actor.ts";
import { createAuthenticator } from "../control/identity/authenticate.ts";
import { resourceAt } from "../control/identity/resource.ts";
import { Fault } from "../core/fault.ts";
import type { Log } from "../io/log.ts";

const BEARER = /^Bearer +(\S+)$/i;

export interface Gate {
  /** Who an Authorization header stands for. `path` is that of the resource, below the public URL. */
  bearer(authorization: string | undefined, path: string): Promise<Actor>;
  /** Gives the actor back if its key, run and Issuer stand as of now, and no hold stops it. */
  admit(actor: Actor | undefined): Promise<Actor>;
}

/** Unlike a tool call, an operation has no admission to check its caller later, so all of it happens here. */
export function createGate(control: Control, log: Log): Gate {
  const authenticator = createAuthenticator(control, log);
  const { publicUrl } = control.settings;

  async function admit(actor: Actor | undefined): Promise<Actor> {
    if (actor === undefined || !(await authenticator.confirm(actor))) {
      throw new Fault(
        "unauthorized",
        "The token is unknown, expired or revoked.",
        "Get a new one. If it is a JWT, the server's log says what is wrong with it.",
      );
    }
    await refuseIfHeld(control, actor);
    return actor;
  }

  return {
    admit,
    async bearer(authorization, path) {
      const token = BEARER.exec(authorization ?? "")?.[1];
      if (token !== undefined) return admit(await authenticator.identify(token, resourceAt(publicUrl, path)));
      throw new Fault(
        "unauthorized",
        "The request has no token.",
        "Send the header Authorization: Bearer TOKEN.",
      );
    },
  };
}
