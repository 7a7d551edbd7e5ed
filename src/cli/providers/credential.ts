// Reads a provider's credential from a file, stdin or a prompt. No error message quotes any of the input.

import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import type { AUTH_TYPES, CredentialField, ProviderDetail } from "../../control/providers/format.ts";
import { codeOf, Fault } from "../../core/fault.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { Cli } from "../context.ts";
import type { Host } from "../host.ts";

export interface ProviderCredential {
  auth?: (typeof AUTH_TYPES)[number] | undefined;
  values?: Record<string, string>;
}

type AuthMethods = ProviderDetail["auth"];

const MAX_VALUES_BYTES = 256 * 1024;
const VALUES_HINT = 'Give a JSON object, such as {"apiKey": "…"}, in a file or on stdin (--values -).';

async function readValuesFile({ stdin, cwd }: Host, file: string): Promise<string> {
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of file === "-" ? stdin : createReadStream(resolve(cwd, file))) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length > MAX_VALUES_BYTES) break;
    }
  } catch (error) {
    // The file's name is left out: the user may have typed the credential itself in its place.
    throw new Fault(
      "invalid_input",
      `The file after --values cannot be read (${codeOf(error)}).`,
      VALUES_HINT,
    );
  }
  if (bytes.length > MAX_VALUES_BYTES)
    throw new Fault("invalid_input", "The values are over 256 KiB.", VALUES_HINT);
  if (bytes.includes(0))
    throw new Fault("invalid_input", "The values are UTF-16 or binary.", "Save them as UTF-8.");
  return bytes.toString().trim();
}

/** Accepts a JSON object of fields, or a bare value if an auth method has exactly one required field. */
function parseValues(text: string, methods: AuthMethods): Record<string, string> {
  if (text === "") throw new Fault("invalid_input", "The values are empty.", VALUES_HINT);
  if (!text.startsWith("{")) {
    const sole = methods
      .map(({ fields }) => fields.filter(({ required }) => required))
      .find((one) => one.length === 1);
    if (sole?.[0]) return { [sole[0].key]: text };
    throw new Fault("invalid_input", "This provider does not connect with a single value.", VALUES_HINT);
  }
  try {
    const entries = Object.entries(JSON.parse(text)).filter(([, value]) => value !== null);
    return Object.fromEntries(
      entries.map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)]),
    );
  } catch {
    throw new Fault("invalid_input", "The values are not valid JSON.", VALUES_HINT);
  }
}

async function promptForCredential(
  { stdin: input, stderr: output }: Host,
  methods: AuthMethods,
): Promise<ProviderCredential> {
  const prompts = await import("@clack/prompts");
  const unlessCancelled = <Answer>(answer: Answer | symbol): Answer => {
    if (typeof answer !== "symbol") return answer;
    throw new Fault("cancelled", "Cancelled.", "Nothing was sent.");
  };
  const options = methods.map((value) => ({ value, label: escapeLine(value.type) }));
  const method =
    methods.length > 1
      ? unlessCancelled<AuthMethods[number]>(
          await prompts.select({ message: "Connect with", options, input, output }),
        )
      : methods[0];
  if (method?.fields.some(({ required, multiline }) => required && multiline))
    throw new Fault("invalid_input", "A field of this provider takes several lines.", VALUES_HINT);
  if (method?.type === "oauth2")
    prompts.log.info("Leave these empty if the server has your OAuth app.", { output });

  const ask = async ({ key, label, required, secret }: CredentialField): Promise<string | undefined> => {
    const message = escapeLine(`${label} (${key}${required ? "" : ", optional"})`);
    return unlessCancelled<string | undefined>(
      await (secret ? prompts.password : prompts.text)({ message, input, output }),
    );
  };
  const entries: [string, string][] = [];
  for (const field of method?.fields ?? []) {
    const value = await ask(field);
    if (value) entries.push([field.key, value]);
  }
  return { auth: method?.type as ProviderCredential["auth"], values: Object.fromEntries(entries) };
}

/**
 * Has no `values` if the server's existing account is to be kept, or if there is no terminal and the auth
 * method can do without them.
 */
export async function readProviderCredential(
  cli: Cli,
  provider: ProviderDetail,
  { auth, values: file }: { auth?: ProviderCredential["auth"]; values?: string },
): Promise<ProviderCredential> {
  const methods = provider.auth.filter(({ type }) => type === (auth ?? type));
  if (methods.length === 0) return { auth };
  if (file !== undefined) return { auth, values: parseValues(await readValuesFile(cli.host, file), methods) };
  if (auth === undefined && provider.connection !== null) return {};
  if (cli.interactive) return promptForCredential(cli.host, methods);
  if (methods[0]?.type === "oauth2" || !methods[0]?.fields.some(({ required }) => required)) return { auth };
  const keys = methods[0].fields.flatMap(({ key, required }) => (required ? key : [])).join(", ");
  throw new Fault(
    "invalid_input",
    escapeLine(`${provider.id} needs ${keys}, and there is no terminal to ask on.`),
    VALUES_HINT,
  );
}
