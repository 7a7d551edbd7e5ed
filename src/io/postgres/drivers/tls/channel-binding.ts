// Enforces `channel_binding=require`. The `pg` package uses channel binding where it is offered, but cannot insist.
import type pg from "pg";

export const NOT_BOUND = "CHANNEL_BINDING_REQUIRED";

/**
 * Ends the connection, before any password is sent, if the server asks for another kind of login. Returns a
 * function that throws unless the login was bound, because a server may also ask for none.
 */
export function requireChannelBinding(connection: pg.Connection): () => void {
  const unbound = (): Error =>
    Object.assign(new Error("it does not offer a login with channel binding"), { code: NOT_BOUND });
  const refuse = (): void => void connection.stream.destroy(unbound());
  let offered = false;
  let finished = false;
  connection.on("authenticationCleartextPassword", refuse).on("authenticationMD5Password", refuse);
  connection.on("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) => {
    offered = mechanisms.includes("SCRAM-SHA-256-PLUS");
    if (!offered) refuse();
  });
  connection.on("authenticationSASLFinal", () => {
    finished = true;
  });
  return () => {
    if (!(offered && finished)) throw unbound();
  };
}
