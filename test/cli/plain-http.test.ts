import { expect, test } from "vitest";
import { grant } from "../support/manifests.ts";
import { createWorld, governing } from "../support/world.ts";

test("plain HTTP is warned of only where the operator has not allowed it", async () => {
  const world = await createWorld();
  const spec = { url: "http://127.0.0.1:9", audience: "toolgrant" };
  const issuer = { apiVersion: "toolgrant/v1", kind: "Issuer", metadata: { name: "corp" }, spec };
  world.put(...governing(await world.upstream()), grant(), issuer);

  for (const line of ["validate", "connect tracker", "plan", "apply --yes", "drift", "status"]) {
    const { code, stdout, stderr } = await world.run(...line.split(" "));
    expect(code, stderr).toBe(0);
    expect(stdout + stderr).not.toContain("plain http");
  }

  world.env.TOOLGRANT_ALLOW_HTTP = "false";
  const { diagnostics } = await world.json("validate");
  expect(diagnostics.filter(({ code }) => code === "plain_http")).toHaveLength(2);
});
