import type { Catalog } from "../../core/catalog/catalog.ts";
import { Fault } from "../../core/fault.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { describeSecret, pairingMatcher, secretPairings } from "../../core/manifest/secret.ts";
import { assertPrerequisitesMet } from "../../core/manifest/templates/constraints.ts";
import { asFault } from "../../core/status/problem.ts";
import { createUpstreamEndpoint } from "../../io/mcp/endpoint.ts";
import { toOAuthClient } from "../../io/oauth/client.ts";
import { readSecret } from "../../io/secrets/source.ts";
import type { Control } from "../control.ts";
import { appliedPairings } from "../state/live.ts";

async function draftCredential(
  control: Control,
  { spec }: Connector,
  secret: string | undefined,
): Promise<string | undefined> {
  if (spec.auth.type !== "oauth2") return secret;
  if (spec.auth.flow === "authorization_code") {
    throw new Fault(
      "login_required",
      "A person must sign in to this server, and that needs an applied Connector.",
      "Propose the Connector alone and merge it, run `toolgrant login`, and then review it.",
    );
  }
  const { clientCredentials } = await import("../../io/oauth/token-requests.ts");
  return (await clientCredentials(control.fetch, toOAuthClient(spec.url, spec.auth, secret), spec.headers))
    .accessToken;
}

/**
 * Lists the tools of a Connector that need not be applied, and stores no catalog or secret. The secret is sent only
 * to origins that an applied Connector already sends it to, or that the administrator lists in `confirmed`. An
 * admin event is recorded before anything is sent.
 */
export async function discoverDraft(
  { control, record }: { control: Control; record(details: object): Promise<void> },
  connector: Connector,
  confirmed: string[] = [],
): Promise<Catalog> {
  assertPrerequisitesMet(connector);
  const isPaired = pairingMatcher(appliedPairings(await control.states.fresh()));
  const sent = secretPairings(connector.spec);
  const unknown = sent.filter((pairing) => !isPaired(pairing) && !confirmed.includes(pairing.origin));
  if (unknown[0]) {
    const origins = unknown.map(({ origin }) => origin);
    throw new Fault(
      "confirmation_needed",
      `This would send the secret in ${describeSecret(unknown[0].secret)} to ${origins.join(" and ")}, where no applied Connector sends it.`,
      `If that is intended, ask again with sendSecretTo: ${JSON.stringify(origins)}.`,
    );
  }

  await record({ tested: connector.spec.url, sent });
  const secret = sent[0] && (await readSecret(sent[0].secret, control.settings, control.workspace?.dir));
  const credential = await draftCredential(control, connector, secret);
  const found = await (await control.upstreams()).discover(createUpstreamEndpoint(connector, credential));
  if (found.kind === "catalog") return found.catalog;
  throw asFault(found.problem);
}
