import type { Catalog } from "../../core/catalog/catalog.ts";
import { Fault } from "../../core/fault.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { usesLogin } from "../../core/manifest/secret.ts";
import { assertPrerequisitesMet } from "../../core/manifest/templates/constraints.ts";
import { createUpstreamEndpoint } from "../../io/mcp/endpoint.ts";
import { catalogFromServer } from "../connectors/server-catalog.ts";
import type { Cli } from "../context.ts";
import { localCredential, oauthAdvice } from "../credentials/local.ts";

/**
 * Lists a server's tools from this machine, with the local credential. If the Connector uses an OAuth login
 * and TOOLGRANT_URL is set, that toolgrant server holds the token, so it is asked instead.
 */
export async function fetchCatalog(
  cli: Cli,
  connector: Connector,
  yes: boolean | undefined,
): Promise<Catalog> {
  assertPrerequisitesMet(connector);
  if (cli.settings.url !== undefined && usesLogin(connector.spec.auth))
    return catalogFromServer(cli, connector);
  const endpoint = createUpstreamEndpoint(connector, await localCredential(cli, connector, yes));
  cli.note(`Listing the tools of ${new URL(connector.spec.url).host}…`);
  const { createUpstreams } = await import("../../io/mcp/upstreams.ts");
  const upstreams = createUpstreams(cli.settings);
  try {
    const found = await upstreams.discover(endpoint);
    if (found.kind === "catalog") return found.catalog;
    const { code, message, hint } = found.problem;
    throw new Fault(
      code,
      message,
      (code === "upstream_refused" && (await oauthAdvice(cli, connector))) || hint,
    );
  } finally {
    await upstreams.close();
  }
}
