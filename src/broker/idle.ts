import { mayContact } from "../control/connectors/schedule.ts";
import type { State } from "../control/state/states.ts";
import type { Services } from "./services.ts";

const POLL = 1_000;

function isOff(state: State, name: string): boolean {
  const connector = state.policy.connectors.get(name);
  const connection = connector && state.connection(connector);
  return connection?.active === undefined || !mayContact(state, { connection, target: connection.active });
}

/**
 * An idle session reconnects and answers pings with the credential, so a broker must learn of a hold even while
 * nobody calls. Returns how to stop, which takes one last look.
 */
export function tendSessions({ control, upstreams, log }: Services): () => Promise<void> {
  const look = (): Promise<void> =>
    control.states.current().then(
      (state) => upstreams.abandon((name) => isOff(state, name)),
      (error) => log.debug({ error }, "Could not look for Connectors that are off."),
    );
  const timer = setInterval(look, POLL).unref();
  return () => {
    clearInterval(timer);
    return look();
  };
}
