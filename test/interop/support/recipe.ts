import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { BIN } from "../../support/cli.ts";
import { createWorld } from "../../support/world.ts";
import { createHome } from "./programs.ts";

/** Runs a recipe's `toolgrant` commands in a new installation, applies the result, and connects an agent in support. */
export async function followRecipe(commands) {
  const world = await createWorld({ spawn: true });
  const home = createHome();
  symlinkSync(BIN, join(home.dir, "toolgrant"));
  // toolgrant is on the tests' own Node.
  await home.run(`cd "${world.dir}"\n${commands}`, { ...world.env, PATH: `${home.dir}:${process.env.PATH}` });
  await world.json("apply", "--yes");
  const broker = await world.start("broker");
  return { world, agent: await world.agent(broker, { groups: ["support"] }) };
}
