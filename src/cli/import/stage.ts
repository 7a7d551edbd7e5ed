// Finds each imported server its place in the config directory: a name and a secret file that nothing else has.
import { draftConnector } from "../../control/authoring/connector.ts";
import { defaultManifestFile, type StagedManifest } from "../../control/authoring/editor.ts";
import { writtenObjects } from "../../control/authoring/objects.ts";
import { type CompiledConfig, compile } from "../../core/compile/compile.ts";
import { digestOf } from "../../core/digest.ts";
import { isFault } from "../../core/fault.ts";
import type { Candidate } from "../../core/import/candidate.ts";
import type { ImportedSecret } from "../../core/import/credential.ts";
import type { Skip } from "../../core/import/server.ts";
import type { SecretRef } from "../../core/manifest/manifest.ts";
import { isSecretFileFree } from "../../io/secrets/secret-files.ts";
import { statWithoutSymlinks } from "../authoring/files.ts";
import { stageInDirectory } from "../authoring/stage.ts";
import type { Cli } from "../context.ts";
import { issuerNote, secretNote, templateNotes } from "./notes.ts";

export interface ImportedServer extends Pick<StagedManifest, "file" | "files" | "consequences"> {
  name: string;
  /** The secrets to write, by file name. */
  secretFiles: Map<string, string>;
  notes: string[];
}

/** `replaced` says that toolgrant has the server all the same, so that the entry can leave the file. */
type Outcome = ImportedServer | (Skip & { replaced: boolean });
export type EntryResult = Outcome & { entry: string };

/** The label by which a Connector is recognised after its name or URL has been edited. It is a digest of the URL. */
const LABEL = "imported";

function serverKey(url: string): string {
  return digestOf(url.replace(/\/(?=\?|$)/, "")).slice(-12);
}

function numbered(name: string, number: number): string {
  return number === 1 ? name : `${name}-${number}`;
}

/**
 * The secret files or variables that manifests name. Each is taken even if it is not on this machine, or else two
 * servers would get each other's secret.
 */
function namedSecrets(config: CompiledConfig, source: "file" | "env"): Set<string> {
  const objects = (["Connector", "Issuer", "Sink"] as const).flatMap((kind) => writtenObjects(config, kind));
  const specs = JSON.stringify(objects.map(({ manifest }) => manifest.spec));
  return new Set(specs.match(new RegExp(`(?<="${source}":")[^"]+`, "g")));
}

/** Returns a function that stages one server after another. It writes nothing. */
export function createStager(cli: Cli, config: CompiledConfig): (candidate: Candidate) => Promise<Outcome> {
  const existing = new Map(
    writtenObjects(config, "Connector").map(({ manifest }) => [manifest.metadata.name, manifest]),
  );
  const broken = new Set(config.files.flatMap((file) => file.broken));
  const byServer = new Map<string | undefined, string>();
  for (const [name, { metadata, spec }] of existing) {
    const url = config.policy.connectors.get(name)?.manifest.spec.url ?? spec.url;
    byServer.set(serverKey(url), name).set(metadata.labels?.[LABEL], name);
  }
  const takenFiles = namedSecrets(config, "file");
  const takenVariables = namedSecrets(config, "env");
  // Entries that share a variable in the file share one here too.
  const chosenVariables = new Map<string, string>();
  // A new Connector refers to no other object. So it is checked by itself, and not with the whole directory each time.
  const emptyConfig = compile([], config.profile);
  const stagedNames = new Set<string>();
  // One file may list a server twice on purpose, with two accounts. Only an exact repeat is left out.
  const stagedByContent = new Map<string, string>();

  /** A Connector with no label may be this very server, rewritten by hand. So its name is not numbered past. */
  async function chooseName(wanted: string): Promise<string | Skip> {
    for (let number = 1; ; number++) {
      const name = numbered(wanted, number);
      if (stagedNames.has(name) || existing.get(name)?.metadata.labels?.[LABEL] !== undefined) continue;
      const file = defaultManifestFile("Connector", name);
      const isDeclared = existing.has(name) || broken.has(`Connector/${name}`);
      if (!isDeclared && (await statWithoutSymlinks(cli.dir, file)) === undefined) return name;
      const taken = isDeclared ? `The Connector ${name}` : file;
      return {
        skip: `${taken} already exists. If this is another server, rename the entry and run this again.`,
      };
    }
  }

  function chooseVariable(original: string): string {
    const wanted = original.toUpperCase().replace(/^TOOLGRANT_SECRET_/, "");
    for (let number = 1; ; number++) {
      const variable = number === 1 ? wanted : `${wanted}_${number}`;
      if (takenVariables.has(variable) || (chosenVariables.get(variable) ?? original) !== original) continue;
      chosenVariables.set(variable, original);
      return variable;
    }
  }

  async function chooseSecretRef(name: string, secret: ImportedSecret): Promise<SecretRef> {
    if (secret.kind === "variable") return { env: chooseVariable(secret.name) };
    const value = secret.kind === "literal" ? secret.value : undefined;
    for (let number = 1; ; number++) {
      const file = numbered(name, number);
      if (!takenFiles.has(file) && (await isSecretFileFree(cli.settings.secretsDir, file, value)))
        return { file };
    }
  }

  async function stageAs(name: string, candidate: Candidate): Promise<ImportedServer> {
    const { url, sse, headers, auth, secret } = candidate;
    const ref = secret && (await chooseSecretRef(name, secret));
    // A manifest may name a client secret only beside its client and its issuer, and few settings have the issuer.
    const waitsForIssuer = auth?.type === "oauth2" && ref !== undefined && !(auth.issuer && auth.clientId);
    const draft = draftConnector(name, undefined, {
      labels: { [LABEL]: serverKey(url) },
      url,
      enabled: false,
      transport: sse ? "sse" : undefined,
      headers,
      auth: auth && (waitsForIssuer ? { ...auth, flow: undefined } : { ...auth, secret: ref }),
    });
    const { file, files, consequences } = await stageInDirectory(cli, emptyConfig, undefined, draft);

    const secretFiles = new Map<string, string>();
    if (ref && "file" in ref) {
      takenFiles.add(ref.file);
      if (secret?.kind === "literal") secretFiles.set(ref.file, secret.value);
    }
    const notes = [
      ...(secret && ref ? [secretNote(secret, ref, candidate)] : []),
      ...(waitsForIssuer ? [issuerNote(cli, name, ref, candidate)] : []),
      ...candidate.notes,
      ...templateNotes(config, url),
    ];
    return { name, file, files, consequences, secretFiles, notes };
  }

  return async (candidate) => {
    const content = digestOf({ ...candidate, name: "", url: serverKey(candidate.url) });
    const same = byServer.get(serverKey(candidate.url)) ?? stagedByContent.get(content);
    if (same !== undefined)
      return { skip: `The Connector ${same} already exists for this server.`, replaced: true };
    const name = await chooseName(candidate.name);
    if (typeof name !== "string") return { ...name, replaced: false };
    try {
      const staged = await stageAs(name, candidate);
      stagedNames.add(name);
      stagedByContent.set(content, name);
      return staged;
    } catch (error) {
      if (!isFault(error, "invalid_input")) throw error;
      const reasons = [...error.message.split("\n"), ...templateNotes(config, candidate.url)];
      return { skip: `Its Connector would not be valid: ${reasons.join(" ")}`, replaced: false };
    }
  };
}
