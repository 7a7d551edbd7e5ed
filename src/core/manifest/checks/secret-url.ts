// Recognises a URL that is itself a credential, so that a Sink's `url` keeps it out of git and out of plans.

/** Services whose webhook URL is all that a sender needs. Each pattern is for the host and the path. */
const SECRET_ENDPOINTS: Record<string, RegExp> = {
  "a Slack webhook": /^hooks\.slack(-gov)?\.com\/./,
  "a Discord webhook": /^([^/]+\.)?discord(app)?\.com\/api\/(v\d+\/)?webhooks\//,
  "a Microsoft Teams webhook": /^([^/]+\.)?(webhook|outlook)\.office(365)?\.(com|us)\/webhook/,
  "a Zapier webhook": /^hooks\.zapier\.com\/hooks\//,
  "a Sumo Logic source": /^[^/]+\.sumologic\.com\/receiver\/v1\/\w+\/./,
  "a Datadog intake with its API key": /^[^/]+\.(datadoghq\.(com|eu)|ddog-gov\.com)\/v1\/input\/./,
};

/** For a name in lower case with no separators, so that `dd-api-key` and `apiKey` match, and `partitionKey` does not. */
const SECRET_PARAMETER =
  /^(key|code|sig|auth|authorization|jwt|pwd)$|(token|secret|password|signature|(api|access|auth|secret|shared|license|routing|subscription|application)key)$/;

/** Whether a query parameter is named like a credential. */
export function isSecretParameter(name: string): boolean {
  return SECRET_PARAMETER.test(name.toLowerCase().replace(/[^a-z]/g, ""));
}

/** Says what makes the URL a secret, in words that follow the field's name and quote no part of it. */
export function secretInUrl(url: URL): string | undefined {
  if (url.username || url.password) return "has a user name or password";
  const endpoint = `${url.hostname.replace(/\.$/, "")}${url.pathname.toLowerCase()}`;
  const service = Object.keys(SECRET_ENDPOINTS).find((name) => SECRET_ENDPOINTS[name]?.test(endpoint));
  if (service !== undefined) return `is ${service}, whose URL is a secret`;
  return [...url.searchParams.keys()].some(isSecretParameter) ? "has a key or token in its query" : undefined;
}

/** Whether the path or query has a long run of letters and digits, as a token does, or a UUID. */
export function hasOpaquePart({ pathname, search }: URL): boolean {
  const words = `${pathname}${search}`.replace(/(?<=[0-9a-f]{4})-(?=[0-9a-f]{4})/gi, "").split(/[^a-z0-9]/i);
  return words.some((word) => word.length >= 20 && /\d/.test(word) && /[a-z]/i.test(word));
}
