import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../support/folders.ts";
import { startForge } from "../support/forge.ts";
import { gitops } from "./gitops.ts";

/** `gitops`, with a stand-in for its forge. */
export async function forged(kind, options = {}) {
  const rig = await gitops(options);
  const { world, repository, tracker } = rig;
  const forge = await startForge(kind, repository);
  const tokenFile = join(temporaryFolder(), "token");
  const saveToken = (token) => writeFileSync(tokenFile, `${token}\n`);
  saveToken(forge.token);
  Object.assign(world.env, { TOOLGRANT_FORGE_URL: forge.url, TOOLGRANT_FORGE_TOKEN_FILE: tokenFile });
  return {
    ...rig,
    forge,
    saveToken,
    start: (role, ...flags) => rig.start(role, "--propose", "--forge", kind, ...flags),
    shown: async () => (await world.admin("status")).forge,
    /** The server changes a tool, and toolgrant notices. */
    describeTool(description) {
      tracker.tools.get_issue.description = description;
      return world.admin("drift", { discover: true });
    },
  };
}
