// Reads a provider's credential from a file, stdin or a prompt. No error message quotes any of the input.

import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import type { AUTH_TYPES, CredentialField, ProviderDetail } from "../../control/providers/format.ts";
import { codeOf, Fault } from "../../core/fault.ts";
import { inertLine } from "../../core/text/inert.ts";
import type { Cli } from "../context.ts";
import type { Host } from "../host.ts";

export interface Credential {
  auth?: (typeof AUTH_TYPES)[number] | undefined;
  values?: Record<string, string>;
}

type Ways = ProviderDetail["auth"];

const MOST_BYTES = 256 * 1024;
const FORM = 'Give a JSON object, such as {"apiKey": "…"}, in a file or on stdin (--values -).';

async function readText({ stdin, cwd }: Host, file: string): Promise<string> {
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of file === "-" ? stdin : createReadStream(resolve(cwd, file))) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length > MOST_BYTES) break;
    }
  } catch (error) {
    // The file's name is left out: the user may have typed the credential itself in its place.
    throw new Fault("invalid_input", `The file after --values cannot be read (${codeOf(error)}).`, FORM);
  }
  if (bytes.length > MOST_BYTES) throw new Fault("invalid_input", "The values are over 256 KiB.", FORM);
  if (bytes.includes(0))
    throw new Fault("invalid_input", "The values are UTF-16 or binary.", "Save them as UTF-8.");
  return bytes.toString().trim();
}

/** Accepts a JSON object of fields, or a bare value if an auth method has exactly one required field. */
function valuesOf(text: string, ways: Ways): Record<string, string> {
  if (text === "") throw new Fault("invalid_input", "The values are empty.", FORM);
  if (!text.startsWith("{")) {
    const sole = ways
      .map(({ fields }) => fields.filter(({ required }) => required))
      .find((one) => one.length === 1);
    if (sole?.[0]) return { [sole[0].key]: text };
    throw new Fault("invalid_input", "This provider does not connect with a single value.", FORM);
  }
  try {
    const entries = Object.entries(JSON.parse(text)).filter(([, value]) => value !== null);
    return Object.fromEntries(
      entries.map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)]),
    );
  } catch {
    throw new Fault("invalid_input", "The values are not valid JSON.", FORM);
  }
}

async function prompt({ stdin: input, stderr: output }: Host, ways: Ways): Promise<Credential> {
  const prompts = await import("@clack/prompts");
  const answered = <Answer>(answer: Answer | symbol): Answer => {
    if (typeof answer !== "symbol") return answer;
    throw new Fault("cancelled", "Cancelled.", "Nothing was sent.");
  };
  const options = ways.map((value) => ({ value, label: inertLine(value.type) }));
  const way =
    ways.length > 1
      ? answered<Ways[number]>(await prompts.select({ message: "Connect with", options, input, output }))
      : ways[0];
  if (way?.fields.some(({ required, multiline }) => required && multiline))
    throw new Fault("invalid_input", "A field of this provider takes several lines.", FORM);
  if (way?.type === "oauth2")
    prompts.log.info("Leave these empty if the server has your OAuth app.", { output });

  const ask = async ({ key, label, required, secret }: CredentialField): Promise<string | undefined> => {
    const message = inertLine(`${label} (${key}${required ? "" : ", optional"})`);
    return answered<string | undefined>(
      await (secret ? prompts.password : prompts.text)({ message, input, output }),
    );
  };
  const entries: [string, string][] = [];
  for (const field of way?.fields ?? []) {
    const value = await ask(field);
    if (value) entries.push([field.key, value]);
  }
  return { auth: way?.type as Credential["auth"], values: Object.fromEntries(entries) };
}

/**
 * Has no `values` if the server's existing account is to be kept, or if there is no terminal and the auth
 * method can do without them.
 */
export async function credentialFor(
  cli: Cli,
  provider: ProviderDetail,
  { auth, values: file }: { auth?: Credential["auth"]; values?: string },
): Promise<Credential> {
  const ways = provider.auth.filter(({ type }) => type === (auth ?? type));
  if (ways.length === 0) return { auth };
  if (file !== undefined) return { auth, values: valuesOf(await readText(cli.host, file), ways) };
  if (auth === undefined && provider.connection !== null) return {};
  if (cli.interactive) return prompt(cli.host, ways);
  if (ways[0]?.type === "oauth2" || !ways[0]?.fields.some(({ required }) => required)) return { auth };
  const keys = ways[0].fields.flatMap(({ key, required }) => (required ? key : [])).join(", ");
  throw new Fault(
    "invalid_input",
    inertLine(`${provider.id} needs ${keys}, and there is no terminal to ask on.`),
    FORM,
  );
}
