// A controller's sync on a real repository and database, in this process, one pass at a time.

import { onTestFinished } from "vitest";
import { gitSource } from "../../../src/control/reconcile/git-source.ts";
import { createSync } from "../../../src/control/reconcile/sync.ts";
import { parseGitRemote } from "../../../src/io/git/remote.ts";
import { acquireLease } from "../../../src/io/postgres/tables/leases.ts";
import { PROFILE } from "../../support/compiled.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { createRepository } from "../../support/git.ts";
import { connector, grant, review, toFiles } from "../../support/manifests.ts";
import { createWorld } from "../../support/world.ts";

export const BASE = toFiles(connector(), review(), grant("reads"));

export async function following({ format = undefined, ...fixed } = {}) {
  const world = await createWorld();
  const repository = createRepository(temporaryFolder(), { format });
  const { control } = (await world.client()).local;
  const holder = crypto.randomUUID();
  const lead = () => acquireLease(control.db, "sync", holder);
  await lead();
  const renewing = setInterval(() => lead().catch(() => undefined), 1_000);
  onTestFinished(() => clearInterval(renewing));

  /** Another controller, as after a restart. Its pass gives "applied", "unchanged", "idle" or a problem's code. */
  async function controller({ repo = repository.url, ...options } = {}) {
    const defaults = { branch: "main", path: "", fetchTimeout: 30_000 };
    const source = await gitSource({ address: parseGitRemote(repo, "/"), ...defaults, ...fixed, ...options });
    onTestFinished(() => source.mirror.close());
    const sync = createSync(control.db, source, PROFILE);
    const pass = () =>
      sync(new AbortController().signal).then(
        ({ kind, problem }) => problem?.code ?? kind,
        (error) => error.code ?? Promise.reject(error),
      );
    return { source, pass };
  }

  return {
    world,
    control,
    repository,
    controller,
    ...(await controller()),
    status: () => world.admin("status"),
    /** The Grants that give access now. */
    live: async () => [...new Set((await world.admin("access")).access.map((row) => row.grant))].sort(),
  };
}
