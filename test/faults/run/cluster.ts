// Two brokers and two controllers on a private PostgreSQL, which they reach through a relay.
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runBuilt } from "../../support/cli.ts";
import { createRepository } from "../../support/git.ts";
import { startPostgres } from "../../support/postgres-server.ts";
import { firstCommit } from "./config.ts";
import { startRelay } from "./relay.ts";
import { supervise } from "./supervisor.ts";
import { startUpstream } from "./upstream.ts";

/** `atEnd` is told how to remove each part. */
export async function startCluster(trial, atEnd) {
  const folder = mkdtempSync(join(tmpdir(), "toolgrant-faults-"));
  atEnd(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  const postgres = await startPostgres({ fsync: true });
  atEnd(postgres.stop);
  const relay = await startRelay(postgres.port);
  atEnd(relay.close);
  const upstream = await startUpstream({ ...trial, chance: trial.chanceOf("upstream") });
  atEnd(upstream.close);
  const repository = createRepository(folder);
  const revision = repository.commit(firstCommit(upstream.url));

  writeFileSync(join(folder, "key"), randomBytes(32).toString("base64"), { mode: 0o600 });
  const env = {
    TOOLGRANT_DATABASE_URL: Object.assign(new URL(postgres.url), { port: relay.port }).href,
    TOOLGRANT_KEY_FILE: join(folder, "key"),
    TOOLGRANT_SECRET_TRACKER: randomBytes(20).toString("hex"),
    TOOLGRANT_ALLOW_HTTP: "true",
    TOOLGRANT_ALLOW_NETWORKS: "127.0.0.1/32",
    // A killed controller leaves its mirror behind.
    TMPDIR: folder,
  };
  const created = await runBuilt(["key", "create", "--subject", "operator", "--admin", "--json"], { env });
  if (created.code !== 0) throw new Error(created.stderr);

  const twice = (...args) =>
    Array.from({ length: 2 }, () => {
      const server = supervise(args, env, (surprise) => trial.history.surprises.push(surprise));
      atEnd(server.stop);
      return server;
    });
  const brokers = twice("broker");
  const controllers = twice("controller", "--repo", repository.url, "--interval", "500ms");
  return { postgres, relay, upstream, repository, revision, brokers, controllers, admin: created.json };
}
