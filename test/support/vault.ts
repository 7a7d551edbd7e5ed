// A real Vault in dev mode on loopback. It takes seconds to start, so the tests of a file share one.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { reservePort } from "./ports.ts";
import { findProgram } from "./programs.ts";

const ROOT = "root-for-tests";

/** Its policy `toolgrant` may read all of `secret/`, so only toolgrant's prefix keeps a manifest in. */
export async function startVault() {
  const home = mkdtempSync(join(tmpdir(), "vault-"));
  const { port, release } = await reservePort();
  const address = `127.0.0.1:${port}`;
  const args = [
    "-dev",
    "-dev-no-store-token",
    `-dev-root-token-id=${ROOT}`,
    `-dev-listen-address=${address}`,
  ];
  const child = spawn(findProgram("vault") ?? "vault", ["server", ...args], {
    env: { HOME: home },
    stdio: "ignore",
  });
  const exited = once(child, "close");

  const vault = {
    url: `http://${address}`,
    /** As root. */
    async api(method, path, body = undefined) {
      const init = { method, headers: { "x-vault-token": ROOT }, body: body && JSON.stringify(body) };
      const response = await fetch(`${vault.url}/v1/${path}`, init);
      if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
      return response.status === 204 ? undefined : response.json();
    },
    /** Below `secret/toolgrant`. */
    put: (path, data) => vault.api("POST", `secret/data/toolgrant/${path}`, { data }),
    token: async (policies = ["toolgrant"]) =>
      (await vault.api("POST", "auth/token/create", { policies })).auth.client_token,
    environment: async () => ({
      TOOLGRANT_VAULT_ADDR: vault.url,
      TOOLGRANT_VAULT_PREFIX: "secret/toolgrant",
      TOOLGRANT_VAULT_TOKEN: await vault.token(),
    }),
    async stop() {
      child.kill("SIGKILL");
      await exited;
      release();
      rmSync(home, { recursive: true });
    },
  };
  while (!(await vault.put("started", { yes: "yes" }).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error(`Vault exited with ${child.exitCode}.`);
    await pause(100);
  }
  await vault.api("PUT", "sys/policies/acl/toolgrant", {
    policy: 'path "secret/data/*" { capabilities = ["read"] } path "teams/*" { capabilities = ["read"] }',
  });
  return vault;
}
