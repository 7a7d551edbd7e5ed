import type { RepositoryOptions } from "../../control/reconcile/controller.ts";
import { gitSource } from "../../control/reconcile/git-source.ts";
import { mayWrite, sourceOwnedFault } from "../../control/reconcile/ownership.ts";
import { fatalErrors } from "../../core/compile/applicable.ts";
import { type CompiledConfig, compile } from "../../core/compile/compile.ts";
import { errorsOf, formatDiagnostic } from "../../core/manifest/diagnostics.ts";
import { asFault } from "../../core/status/problem.ts";
import { formatCount, shortRevision } from "../../core/text/format.ts";
import { loadProfile } from "../../io/files/profile.ts";
import type { Head } from "../../io/postgres/tables/head.ts";
import { loadConfig } from "../authoring/config.ts";
import type { Cli } from "../context.ts";
import { type DoctorResult, failure, ok, warning } from "./result.ts";

const EMPTY_HEAD: Head = {
  version: "",
  seq: 0,
  owner: null,
  appliedRevision: null,
  attemptedRevision: null,
  refusal: null,
  trustedSource: null,
  trustedRevision: null,
  acceptedRewind: null,
  suspension: null,
};

interface NamedConfig {
  name: string;
  compiled: CompiledConfig;
}

/** Fetches the repository as a controller would, checking for a bad signature, a rewind and another owner. */
async function fetchConfig(cli: Cli, repository: RepositoryOptions, head: Head): Promise<NamedConfig> {
  const source = await gitSource(repository);
  try {
    const fetched = await source.fetch(head, new AbortController().signal);
    if (fetched.kind === "refused") throw asFault(fetched.problem);
    if (!mayWrite(head.owner, source.owner)) throw sourceOwnedFault(head.owner);
    const compiled = compile(await fetched.revision.read(), loadProfile(cli.settings));
    return { name: `${source.name} at ${shortRevision(fetched.revision.id)}`, compiled };
  } finally {
    await source.mirror.close();
  }
}

export async function readConfig(
  cli: Cli,
  repository: RepositoryOptions | undefined,
  head: Head = EMPTY_HEAD,
): Promise<NamedConfig> {
  return repository ? fetchConfig(cli, repository, head) : { name: cli.dir, compiled: await loadConfig(cli) };
}

export function checkConfig({ name, compiled }: NamedConfig): DoctorResult {
  const errors = errorsOf(compiled.diagnostics);
  const [fatal] = fatalErrors(compiled);
  const first = fatal ?? errors[0];
  if (first) {
    const message = `${name} has ${formatCount(errors.length, "error")}. ${formatDiagnostic(first)}`;
    const hint = "`toolgrant validate` shows them all.";
    return fatal ? failure({ message, hint }) : warning(message, `${hint} A controller applies the rest.`);
  }
  if (compiled.objects.length > 0)
    return ok(`${name} has ${formatCount(compiled.objects.length, "valid object")}.`);
  return warning(
    `${name} has no manifests.`,
    "Pass -C DIR or --repo URL, or start one with `toolgrant init`.",
  );
}
