// What a person must know or do about one imported Connector.
import type { CompiledConfig } from "../../core/compile/compile.ts";
import type { Candidate } from "../../core/import/candidate.ts";
import type { ImportedSecret } from "../../core/import/credential.ts";
import type { SecretRef } from "../../core/manifest/manifest.ts";
import { describeSecret } from "../../core/manifest/secret.ts";
import { commandLine } from "../authoring/next-step.ts";
import type { Cli } from "../context.ts";

function expectedSecret({ auth }: Candidate): string {
  if (auth?.type === "bearer") return `what follows "${auth.scheme ?? "Bearer"}"`;
  return auth?.type === "header" ? `the value of ${auth.header}` : "the client secret";
}

export function secretNote(secret: ImportedSecret, ref: SecretRef, candidate: Candidate): string {
  const place = `the ${describeSecret(ref)}`;
  if (secret.kind === "literal") return `Its secret is now in ${place}.`;
  if (secret.kind === "variable") return `Set ${place} to what ${secret.name} holds.`;
  return `The settings hold no usable secret for it. Put ${expectedSecret(candidate)} in ${place}, with mode 600.`;
}

/** Gives the command that adds a client secret to the Connector. */
export function issuerNote(cli: Cli, name: string, ref: SecretRef, { auth }: Candidate): string {
  const flags = [
    auth?.flow && `--oauth ${auth.flow}`,
    !auth?.clientId && "--client-id ID",
    "--issuer URL",
    "file" in ref && `--secret-file ${ref.file}`,
    "env" in ref && `--secret-env ${ref.env}`,
  ];
  const command = commandLine(cli, `connect ${name} ${flags.filter(Boolean).join(" ")}`);
  return `A client secret is sent only to an issuer that you name: \`${command}\`.`;
}

export function templateNotes({ profile }: CompiledConfig, url: string): string[] {
  return [...profile.templates]
    .filter(([, { spec }]) => spec.url?.startsWith(`${new URL(url).origin}/`))
    .map(
      ([name]) => `The template ${name} is for this server. To use it, give \`connect\` --template ${name}.`,
    );
}
