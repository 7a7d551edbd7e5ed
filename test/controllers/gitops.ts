import { temporaryFolder } from "../support/folders.ts";
import { createRepository } from "../support/git.ts";
import { grant, toFiles } from "../support/manifests.ts";
import { createWorld, governing } from "../support/world.ts";

/** A repository that grants `get_issue` of a real server, and ways to follow it. */
export async function gitops({ empty = false, ...place } = {}) {
  const world = await createWorld(place);
  const tracker = await world.upstream();
  const repository = createRepository(temporaryFolder());
  if (!empty) repository.commit(toFiles(...governing(tracker), grant("reads")));
  // A killed controller leaves its mirror behind.
  if (place.spawn) world.env.TMPDIR = temporaryFolder();
  return {
    world,
    tracker,
    repository,
    start: (role, ...flags) => world.start(role, "--repo", repository.url, "--interval", "100ms", ...flags),
    /** The CLI in the person's clone. */
    edit: (command) => world.json("-C", repository.dir, ...command.split(" ")),
    applied: async () => (await world.admin("status")).appliedRevision,
    connector: async () => (await world.admin("status")).connectors[0],
  };
}
