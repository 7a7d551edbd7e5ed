import { errorsOf, placed } from "../../control/authoring/diagnostics.ts";
import { asFault } from "../../control/problem.ts";
import type { RepositoryOptions } from "../../control/reconcile/controller.ts";
import { gitSource } from "../../control/reconcile/git-source.ts";
import { mayWrite, ownedBy } from "../../control/reconcile/ownership.ts";
import { type Compiled, compile } from "../../core/compile/compile.ts";
import { count } from "../../core/text/count.ts";
import { shortRevision } from "../../core/text/revision.ts";
import { profileOf } from "../../io/files/profile.ts";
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
  compiled: Compiled;
}

/** Fetches the repository as a controller would, checking for a bad signature, a rewind and another owner. */
async function fetchConfig(cli: Cli, repository: RepositoryOptions, head: Head): Promise<NamedConfig> {
  const source = await gitSource(repository);
  try {
    const fetched = await source.fetch(head, new AbortController().signal);
    if (fetched.kind === "refused") throw asFault(fetched.problem);
    if (!mayWrite(head.owner, source.owner)) throw ownedBy(head.owner);
    const compiled = compile(await fetched.revision.read(), profileOf(cli.settings));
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
  const [first] = errors;
  if (first) {
    return failure({
      message: `${name} has ${count(errors.length, "error")}. ${placed(first)}`,
      hint: "`toolgrant validate` shows them all.",
    });
  }
  if (compiled.objects.length > 0)
    return ok(`${name} has ${count(compiled.objects.length, "valid object")}.`);
  return warning(
    `${name} has no manifests.`,
    "Pass -C DIR or --repo URL, or start one with `toolgrant init`.",
  );
}
