// Tells the values in a settings file apart: ordinary text, a secret, a variable, and a placeholder from a README.
// What is not known to be ordinary is treated as a secret.

/** `${X}`, `${env:X}`, `${input:x}` and `${X:-default}`; and, in capitals, `$X` and `%X%`. */
const VARIABLE =
  /\$\{([^{}]*)\}|(?<![A-Za-z0-9$])\$([A-Z_][A-Z0-9_]*)\b|%([A-Z][A-Z0-9]*_[A-Z0-9_]+|[A-Z]{4,})%/g;

const PLACEHOLDER_WORDS =
  /^(your\w*|replace(me)?|insert|paste|changeme|placeholder|todo|here|redacted|x{3,})$/;
/** What a shell or a password manager would fill in: `$(command)`, `$env:X`, `$x` and `op://vault/item`. */
const REFERENCE = /^(\$(\(|env:|[a-z_]+$)|op:\/\/)/;
const SECRET_WORDS =
  /(token|secret|key|password|passwd|credentials?|cookie|session|signature)$|^(auth\w*|pass|pwd|pat|jwt|sig|bearer|sk|pk)$/;
/** Names of headers and query parameters that choose what a server does, or whose data it serves. */
const SETTING_WORDS =
  /^(version|region|locale|lang|language|timezone|env|environment|mode|codemode|format|transport|tools?|toolsets?|features?|services?|groups?|categories|skills|readonly|only|insiders|lockdown|client|source|agent|origin|referer|url|host|site|domain|tenant|org|organi[sz]ation|project|workspace|team|account|database|cluster|repo|repository)$/;

function wordsOf(text: string): string[] {
  return text
    .replace(/(?<=[a-z])(?=[A-Z][a-z])/g, " ")
    .split(/[^A-Za-z0-9]+/)
    .filter((word) => word !== "");
}

function hasWord(text: string, pattern: RegExp): boolean {
  return wordsOf(text).some((word) => pattern.test(word.toLowerCase()));
}

/** A word as people write one, such as `issues`, `Context7`, `k8s` or `20250101`, and unlike a random string. */
function isOrdinaryWord(word: string): boolean {
  return /^([A-Z]?[a-z]{1,15}|[A-Z]{1,15})\d?$|^\d{1,8}$|^\w{1,3}$|^v\d[a-z0-9]{1,6}$/.test(word);
}

export function isOrdinaryText(text: string): boolean {
  const words = wordsOf(text);
  // A random string falls apart into many short pieces, each of which could be a word.
  const pieces = words.filter(
    (word) => word.length <= 3 && !/^([A-Z][a-z]{2}|[a-z]+|[A-Z]+|v?\d+)$/.test(word),
  );
  const hasLongMix = text.split(/[^A-Za-z0-9]/).some((run) => run.length >= 12 && /\d/.test(run));
  return words.every(isOrdinaryWord) && pieces.length < 2 && !hasLongMix;
}

/** Whether the text has a long random string. It is a looser test than `isOrdinaryText`, for names. */
export function hasOpaqueWord(text: string): boolean {
  return text
    .split(/[^A-Za-z0-9]/)
    .some((word) => word.length >= 20 && /[^a-z]/.test(word) && !isOrdinaryText(word));
}

/** Whether a name or a value speaks of a secret, as `X-Api-Key` and `sk-test` do. */
export function mentionsSecret(text: string): boolean {
  return hasWord(text, SECRET_WORDS);
}

/** The last word says what the value is: `X-Team` and `X-Team-Id` are settings, and `X-Team-Pin` is not. */
export function isSettingName(name: string): boolean {
  const noun = wordsOf(name).findLast((word) => !/^(id|ref|name|slug|type)$/i.test(word)) ?? "";
  return SETTING_WORDS.test(noun.toLowerCase()) && !mentionsSecret(name);
}

/** Whether a header or a query parameter can be committed. */
export function isPublicSetting(name: string, value: string): boolean {
  if (!isOrdinaryText(name) || mentionsSecret(name)) return false;
  if (/^(true|false|\d?)$/.test(value)) return true;
  // An id is random, but opens nothing by itself.
  if (/^(project|org|organi[sz]ation|workspace|team|tenant)[_-]?(id|ref)$/i.test(name.replace(/^x-/i, "")))
    return /^[a-z0-9-]{1,36}$/.test(value);
  // Any other punctuation may join a user name and a password, as in a database's URL.
  if (!/^(https?:\/\/)?[\w .,/+-]*(:\d{1,5}\/?)?$/.test(value)) return false;
  // One item of a list may well be called `secret_protection`.
  return isSettingName(name) && isOrdinaryText(value) && (value.includes(",") || !mentionsSecret(value));
}

export function isPlaceholder(text: string): boolean {
  return (
    /^$|<[^<>]*>|\{[^{}]*\}|^\[.*\]$|\.\.\.|\*\*\*|[^ -~]|^[A-Z_]*(API_?KEY|TOKEN)$|[_-]x{8,}$/.test(text) ||
    REFERENCE.test(text) ||
    (isOrdinaryText(text) && hasWord(text, PLACEHOLDER_WORDS))
  );
}

export function hasVariable(text: string): boolean {
  return text.search(VARIABLE) >= 0;
}

/** Fills in each variable that `env` sets, or that has a default. The real environment is never read. */
export function fillVariables(text: string, env: ReadonlyMap<string, string> = new Map()): string {
  return text.replace(VARIABLE, (variable, braced?: string, bare?: string, windows?: string) => {
    const [name = "", ...fallback] = (braced ?? bare ?? windows ?? "").split(":-");
    const value = env.get(name);
    if (value !== undefined) return fillVariables(value);
    const byDefault = fallback.join(":-");
    if (!isPlaceholder(byDefault)) return byDefault;
    return fallback.length > 0 ? `\${${name}}` : variable;
  });
}

/**
 * The name of the environment variable that is the whole text, if it is one. People also paste the secret itself
 * where the name belongs, so a name that is not ordinary is not given out.
 */
export function variableName(text: string): string | undefined {
  const [, braced, bare, windows] = /^(?:\$\{(?:env:)?(\w+)\}|\$(\w+)|%(\w+)%)$/.exec(text) ?? [];
  const name = braced ?? bare ?? windows;
  return name !== undefined && name.length <= 128 && isOrdinaryText(name) ? name : undefined;
}
