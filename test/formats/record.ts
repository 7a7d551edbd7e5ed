// `npm run record-format [-- MAIN_JS COMMIT]` saves a database as this build writes it, or as a release's build does.
// Every later release must open it.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runBuilt } from "../support/cli.ts";
import { writeFiles } from "../support/files.ts";
import { connector, grant, review, TRACKER_TOOLS, toFiles } from "../support/manifests.ts";
import { postgresProgram, startPostgres } from "../support/postgres-server.ts";
import { startUpstream } from "../support/upstream.ts";
import { QUESTIONS, SECRET, SINCE_RUNS } from "./contents.ts";

const work = mkdtempSync(join(tmpdir(), "toolgrant-format-"));
const postgres = await startPostgres();
const lose = () => Promise.reject(new Error("Lost."));
const tools = { ...TRACKER_TOOLS, create_issue: { ...TRACKER_TOOLS.create_issue, run: lose } };
const { url, close } = await startUpstream({ tools, headers: { authorization: `Bearer ${SECRET}` } });
const key = randomBytes(32).toString("base64");
writeFileSync(join(work, "key"), key, { mode: 0o600 });
const env = {
  TOOLGRANT_DATABASE_URL: postgres.url,
  TOOLGRANT_KEY_FILE: join(work, "key"),
  TOOLGRANT_SECRET_TRACKER: SECRET,
  TOOLGRANT_ALLOW_HTTP: "true",
  TOOLGRANT_ALLOW_NETWORKS: "127.0.0.1/32",
};
const [bin, commit] = process.argv.slice(2);
const run = async (command, token = undefined) =>
  (
    await runBuilt([...command.split(" "), "--json"], {
      bin,
      cwd: work,
      env: { ...env, TOOLGRANT_TOKEN: token },
    })
  ).json;

try {
  const { to: version } = await run("migrate");
  const tracker = [
    connector("tracker", { url, auth: { type: "bearer", secret: { env: "TRACKER" } } }),
    review("tracker", { url }),
  ];
  const reads = grant("reads", { arguments: { key: { glob: ["PAY-*"] } } });
  const objects = [...tracker, reads, grant("files", { tools: ["create_issue"] })];
  if (version > 1) objects.push(...SINCE_RUNS);
  const manifests = toFiles(...objects);
  writeFiles(work, manifests);
  await run("apply --yes");

  const { token } = await run("key create --subject ana --groups payments");
  await run(`key revoke ${(await run("key create --subject ben")).id}`);
  await run('call tracker get_issue {"key":"PAY-1"}', token);
  await run('call tracker get_issue {"key":"HR-é\\u0000"}', token);
  await run('call tracker create_issue {"title":"Lost"}', token);
  if (version > 1) {
    const started = await run(
      "run start --project checkout --repository api --role implementer --stage implement",
      token,
    );
    await run('call tracker get_issue {"key":"PAY-2"}', started.token);
    await run('call tracker list_comments {"key":"PAY-2"}', started.token);
    await run(`run finish ${started.id}`, token);
  }
  await run("revoke grant/files --reason INC-1");

  const head = version > 1 ? (await run("audit verify")).head : undefined;
  const answers = {};
  for (const question of QUESTIONS) answers[question] = await run(question);
  const exported = head && (await runBuilt(["audit", "export"], { bin, env })).stdout;
  const flags = ["--inserts", "--no-owner", "--no-privileges", postgres.url];
  const dump = execFileSync(postgresProgram("pg_dump"), flags, { encoding: "utf8" });
  const folder = new URL(`schema-${version}${commit ? `-${commit}` : ""}/`, import.meta.url);
  mkdirSync(folder);
  // Comments, and the commands that only psql knows, go.
  writeFileSync(new URL("dump.sql", folder), dump.replace(/^(--.*|\\(un)?restrict .*|)\n/gm, ""));
  writeFileSync(
    new URL("recorded.json", folder),
    JSON.stringify({ key, token, head, manifests, answers, exported }),
  );
} finally {
  await Promise.all([close(), postgres.stop()]);
  rmSync(work, { recursive: true });
}
