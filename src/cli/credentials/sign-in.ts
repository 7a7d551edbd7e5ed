// The browser part of an OAuth login, for `login` and for commands that find that they need one.
import {
  finishLogin,
  LOGIN_TIME,
  type Login,
  type LoginStart,
  startLogin,
} from "../../control/credentials/oauth/login.ts";
import { loginId, type Slot } from "../../control/credentials/oauth/stored.ts";
import type { Connector, OAuth } from "../../core/manifest/manifest.ts";
import { sourceKey } from "../../core/manifest/secret.ts";
import { clientOf } from "../../io/oauth/client.ts";
import type { Cli } from "../context.ts";
import { startCallbackServer } from "./callback-server.ts";

/** The two halves of a login, in this process or on a server. */
interface LoginSteps {
  start(redirectUri: string): Promise<LoginStart>;
  finish(answer: { ticket: string; query: string }): Promise<Login>;
}

/** A fixed port, because a registered OAuth client must list its redirect URIs in advance. */
const DEFAULT_CALLBACK_PORT = 7431;

export async function signIn(cli: Cli, steps: LoginSteps, port = DEFAULT_CALLBACK_PORT): Promise<Login> {
  const callback = await startCallbackServer(cli, port);
  try {
    const { authorizationUrl, scopes, ticket } = await steps.start(callback.redirectUri);
    const scopesText = scopes.length > 0 ? `, with the scopes ${scopes.join(", ")}` : "";
    cli.note(
      `Sign in at ${new URL(authorizationUrl).host}${scopesText}. Every caller will act as that account.`,
    );
    cli.note(`\n  ${authorizationUrl}\n`);
    cli.note("Waiting… If your browser is on another machine, paste the address that it ends up at.");
    return await steps.finish({
      ticket,
      query: await callback.waitForRedirect(authorizationUrl, LOGIN_TIME),
    });
  } finally {
    callback.close();
  }
}

/** The token record that a Connector in the config directory will use once it is applied. */
export function draftTokenRecord(
  { metadata, spec }: Connector,
  auth: OAuth,
  secret: string | undefined,
): Slot {
  const connector = metadata.name;
  const id = loginId({ connector, source: sourceKey(spec), label: auth.revision });
  return { id, connector, client: clientOf(spec.url, auth, secret), headers: spec.headers };
}

/** Signs in from this process, and stores the tokens directly in the database. */
export async function signInLocally(cli: Cli, record: Slot, port?: number): Promise<Login> {
  const { control, actor } = (await cli.client({ share: true })).local;
  const steps: LoginSteps = {
    start: (redirectUri) => startLogin(control, record, actor.subject, redirectUri),
    finish: (answer) => finishLogin(control, record, actor.subject, answer),
  };
  return signIn(cli, steps, port);
}
