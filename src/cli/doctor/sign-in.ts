// What signing in, people's connections and `callerToken` need besides the keyring and the secrets.
import { arrayOrEmpty } from "../../core/json.ts";
import { type Issuer, type Manifest, manifestKey } from "../../core/manifest/manifest.ts";
import { isLoopbackUrl } from "../../core/manifest/redirects.ts";
import { isPerCaller } from "../../core/manifest/secret.ts";
import type { GuardedFetch } from "../../io/http/fetch.ts";
import { discoverIssuer } from "../../io/oidc/discovery.ts";
import { offlineParameters } from "../../io/oidc/sign-in.ts";
import type { Cli } from "../context.ts";
import { withGuardedFetch } from "../credentials/local.ts";
import { type DoctorResult, failure, named, ok, runCheck, warning } from "./result.ts";

export const PUBLIC_URL_HINT =
  "On every controller and broker, set it to the https URL at which people reach toolgrant.";

const REQUIRED_ENDPOINTS = ["authorization_endpoint", "token_endpoint", "jwks_uri"];

function signsPeopleIn(manifest: Manifest): manifest is Issuer {
  return manifest.kind === "Issuer" && manifest.spec.signIn !== undefined;
}

function needsPublicUrl(manifest: Manifest): boolean {
  if (manifest.kind !== "Connector") return signsPeopleIn(manifest);
  const { enabled, auth, callerToken } = manifest.spec;
  return enabled && (isPerCaller(auth) || callerToken !== undefined);
}

export function checkPublicUrl({ settings: { publicUrl } }: Cli, manifests: Manifest[]): DoctorResult[] {
  const needing = manifests.find(needsPublicUrl);
  if (needing === undefined) return [];
  const hint = PUBLIC_URL_HINT;
  if (publicUrl === undefined)
    return [
      failure({ message: `${manifestKey(needing)} needs TOOLGRANT_PUBLIC_URL, which is not set.`, hint }),
    ];
  const url = new URL(publicUrl);
  if (url.protocol === "https:" || isLoopbackUrl(url)) return [ok(`People reach toolgrant at ${publicUrl}.`)];
  return [failure({ message: "TOOLGRANT_PUBLIC_URL is plain HTTP, which exposes people's tokens.", hint })];
}

async function checkProvider(fetch: GuardedFetch, { spec }: Issuer, redirect: string): Promise<DoctorResult> {
  const metadata = await discoverIssuer(fetch, spec.url);
  const omits = (list: string, value: string): boolean =>
    metadata[list] !== undefined && !arrayOrEmpty(metadata[list]).includes(value);
  const lacking = [
    ...REQUIRED_ENDPOINTS.filter((name) => typeof metadata[name] !== "string"),
    ...(omits("code_challenge_methods_supported", "S256") ? ["PKCE with S256"] : []),
  ];
  if (lacking.length > 0) {
    return failure({
      message: `Its provider's metadata has no ${lacking.join(", ")}.`,
      hint: "`signIn` needs an OpenID Connect provider for people. Check the Issuer's url.",
    });
  }
  const app = `The app ${spec.clientId} there needs the redirect URI ${redirect}.`;
  if (
    omits("grant_types_supported", "refresh_token") ||
    Object.keys(offlineParameters(metadata)).length === 0
  ) {
    return warning(
      "Its provider does not advertise refresh tokens. Without one, a sign-in keeps its groups until it ends, within 12 hours.",
      `Turn on the scope offline_access there, or keep \`signIn.for\` short. ${app}`,
    );
  }
  return ok(`Its provider offers refresh tokens. ${app}`);
}

/** Reads the metadata of each provider that signs people in. It sends no secret, so it cannot tell if one is wrong. */
export async function checkProviders(cli: Cli, manifests: Manifest[]): Promise<DoctorResult[]> {
  const redirect = `${cli.settings.publicUrl ?? "PUBLIC_URL"}/signed-in`;
  const results: DoctorResult[] = [];
  for (const issuer of manifests.filter(signsPeopleIn)) {
    const found = await runCheck(() =>
      withGuardedFetch(cli, async (fetch) => [await checkProvider(fetch, issuer, redirect)]),
    );
    results.push(...named(issuer.metadata.name, found));
  }
  return results;
}
