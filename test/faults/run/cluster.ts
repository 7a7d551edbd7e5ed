// Two brokers, a controller and a `serve`, which is both, on a private PostgreSQL that they reach through a relay.
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runBuilt } from "../../support/cli.ts";
import { createRepository } from "../../support/git.ts";
import { startPostgres } from "../../support/postgres-server.ts";
import { firstCommit } from "./config.ts";
import { startReceivers } from "./receivers.ts";
import { startRelay } from "./relay.ts";
import { supervise } from "./supervisor.ts";
import { startUpstream } from "./upstream.ts";

/** `atEnd` is told how to remove each part. */
export async function startCluster(trial, atEnd) {
  const folder = mkdtempSync(join(tmpdir(), "toolgrant-faults-"));
  atEnd(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  const postgres = await startPostgres({ fsync: true, fakeClock: true });
  atEnd(postgres.stop);
  const relay = await startRelay(postgres.port);
  atEnd(relay.close);
  const upstream = await startUpstream({ ...trial, chance: trial.chanceOf("upstream") });
  atEnd(upstream.close);
  const steady = await startUpstream(trial);
  atEnd(steady.close);
  const receivers = await startReceivers(trial, atEnd);
  const repository = createRepository(folder);
  const revision = repository.commit(firstCommit(upstream.url, steady.url, receivers));

  writeFileSync(join(folder, "key"), randomBytes(32).toString("base64"), { mode: 0o600 });
  const env = {
    TOOLGRANT_DATABASE_URL: Object.assign(new URL(postgres.url), { port: relay.port }).href,
    TOOLGRANT_KEY_FILE: join(folder, "key"),
    TOOLGRANT_SECRET_TRACKER: trial.newSecret(),
    TOOLGRANT_SECRET_SINK_TOKEN: trial.newSecret(),
    TOOLGRANT_SECRET_SINK_KEY: `whsec_${trial.newSecret()}`,
    TOOLGRANT_ALLOW_HTTP: "true",
    TOOLGRANT_ALLOW_NETWORKS: "127.0.0.1/32",
    // A killed controller leaves its mirror behind.
    TMPDIR: folder,
  };
  for (const [name, { origin }] of Object.entries(receivers))
    env[`TOOLGRANT_SECRET_${name.toUpperCase()}`] = `${origin}/${trial.newSecret()}`;
  const created = await runBuilt(["key", "create", "--subject", "operator", "--admin", "--json"], { env });
  if (created.code !== 0) throw new Error(created.stderr);

  function start(...args) {
    const server = supervise(args, env, trial);
    atEnd(server.stop);
    return server;
  }
  const source = ["--repo", repository.url, "--interval", "500ms"];
  const serve = start("serve", ...source);
  const brokers = [start("broker"), start("broker"), serve];
  const controller = start("controller", ...source);
  const servers = { serve, controller, brokers, controllers: [controller, serve] };
  return { postgres, relay, upstream, receivers, repository, revision, ...servers, admin: created.json };
}
