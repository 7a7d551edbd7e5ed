// Loads the config directory for a command, and finds objects in it.

import { applyTemplate } from "../../control/authoring/connector.ts";
import { defaultManifestFile } from "../../control/authoring/editor.ts";
import { type DeclaredOfKind, writtenNames, writtenObjects } from "../../control/authoring/objects.ts";
import { type CompiledConfig, compile } from "../../core/compile/compile.ts";
import { Fault } from "../../core/fault.ts";
import { type Diagnostic, errorsOf } from "../../core/manifest/diagnostics.ts";
import type { Connector, Kind } from "../../core/manifest/manifest.ts";
import { quoted } from "../../core/text/escape.ts";
import { formatCount } from "../../core/text/format.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import { openConfigDirectory } from "../../io/files/directory.ts";
import { loadProfile } from "../../io/files/profile.ts";
import type { Cli } from "../context.ts";
import { noteDiagnostics } from "./diagnostics.ts";
import { commandLine } from "./next-step.ts";

/** The config directory as it is now, valid or not. */
export async function loadConfig(cli: Cli): Promise<CompiledConfig> {
  return compile(await openConfigDirectory(cli.dir).read(), loadProfile(cli.settings));
}

/** Prints the diagnostics, and throws if any is an error. */
export function assertNoErrors(cli: Cli, diagnostics: readonly Diagnostic[]): void {
  noteDiagnostics(cli, diagnostics);
  const errors = errorsOf(diagnostics);
  if (errors.length === 0) return;
  throw new Fault(
    "invalid_config",
    `The configuration has ${formatCount(errors.length, "error")}.`,
    "Fix what is listed above; `toolgrant validate` checks it again.",
  );
}

export async function loadValidConfig(cli: Cli): Promise<CompiledConfig> {
  const compiled = await loadConfig(cli);
  assertNoErrors(cli, compiled.diagnostics);
  return compiled;
}

function unreadableObject(key: string): Fault {
  return new Fault(
    "invalid_config",
    `${key} cannot be read.`,
    "Fix what is listed above, and run this again.",
  );
}

/**
 * Finds an object as it is written, in whichever file declares it. Throws if it is declared twice or has
 * errors, or if it is not found and its default file cannot be parsed. Errors anywhere else do not matter.
 */
export function findObject<K extends Kind>(
  cli: Cli,
  compiled: CompiledConfig,
  kind: K,
  name: string,
): DeclaredOfKind<K> | undefined {
  const key = `${kind}/${name}`;
  const found = writtenObjects(compiled, kind).filter(({ manifest }) => manifest.metadata.name === name);
  if (found.length > 1) {
    const places = found.map(({ file, line }) => `${file}:${line}`).join(" and ");
    throw new Fault("invalid_config", `${key} is declared at ${places}.`, "Keep one of them.");
  }
  // In a team's folder, a broken Review or Connector of this name is not the one that is meant.
  const possible = compiled.files.filter(({ file }) => kind === "Grant" || !compiled.teams.folderOf(file));
  const damaged = possible.filter(
    ({ file, broken, incomplete }) =>
      broken.includes(key) || (incomplete && found.length === 0 && file === defaultManifestFile(kind, name)),
  );
  if (damaged.length === 0) return found[0];
  for (const { diagnostics } of damaged) noteDiagnostics(cli, errorsOf(diagnostics));
  throw unreadableObject(key);
}

/** Says that there is no such object, and names the files that cannot be parsed and so might declare it. */
export function noSuchObjectMessage(compiled: CompiledConfig, kind: Kind, name: string): string {
  const unread = compiled.files.filter(({ incomplete }) => incomplete).map(({ file }) => quoted(file));
  const caveat = unread.length === 0 ? "" : ` It may be in ${unread.join(" or ")}, which cannot be read.`;
  return `There is no ${kind} ${quoted(name)}.${didYouMean(name, writtenNames(compiled, kind))}${caveat}`;
}

/** The Connector as it would be applied, with the fields that its template supplies. */
export function findConnector(cli: Cli, compiled: CompiledConfig, name: string): Connector | undefined {
  const written = findObject(cli, compiled, "Connector", name);
  if (written === undefined) return undefined;
  const { connector, diagnostics } = applyTemplate(written, compiled.profile);
  if (connector !== undefined) return connector;
  noteDiagnostics(cli, diagnostics);
  throw unreadableObject(`Connector/${name}`);
}

export function requireConnector(cli: Cli, compiled: CompiledConfig, name: string): Connector {
  const connector = findConnector(cli, compiled, name);
  if (connector !== undefined) return connector;
  const hint = `Add it with \`${commandLine(cli, "connect NAME --url URL")}\`.`;
  throw new Fault("not_found", noSuchObjectMessage(compiled, "Connector", name), hint);
}
