// The github template, against a loopback server with GitHub's real catalog and the shapes of its replies.
import { expect, onTestFinished, test } from "vitest";
import { savedCatalog } from "../cli/authoring/workspace.ts";
import { realCatalogs } from "../support/catalogs.ts";
import { refusalCode } from "../support/clients.ts";
import { temporaryFolder } from "../support/folders.ts";
import { toolgrant } from "../support/in-process.ts";
import { connector, grant } from "../support/manifests.ts";
import { pointedAt } from "../support/templates.ts";
import { startUpstream, text } from "../support/upstream.ts";
import { createWorld } from "../support/world.ts";

const catalog = realCatalogs().find(({ name }) => name.startsWith("github-wire"))?.tools;
const READS = ["get_commit", "get_file_contents", "list_branches", "list_commits"];
const RAW = "https://raw.githubusercontent.com/acme/checkout-api/main";
const OWN = { owner: "acme", repo: "checkout-api" };

/** A status line, and then the file: as text, as a blob or, from 1 MiB, as a link. */
function fileContents({ owner, repo, path = "/" }) {
  const uri = `repo://${owner}/${repo}/refs/heads/main/contents/${encodeURI(path.replace(/^\//, ""))}`;
  const after = (status, block) => ({ content: [...text(`${status} (SHA: 5e1f)`).content, block] });
  const signed = (file) => `${RAW}/${file}?token=GHSAT0DOWNLOAD`;
  const entry = (file) => ({ type: "file", name: file, path: file, download_url: signed(file) });
  if (path === "/") return text(JSON.stringify(["README.md", ".env"].map(entry)));
  if (path.endsWith(".csv"))
    return after(`Use the download URL to fetch the content: ${signed(path)}`, {
      type: "resource_link",
      uri,
      name: path,
      size: 2 ** 20,
    });
  const resource = path.endsWith(".png")
    ? { uri, mimeType: "image/png", blob: "iVBORw0KGgo=" }
    : { uri, mimeType: "text/plain; charset=utf-8", text: `# ${repo}` };
  return after("successfully downloaded file", { type: "resource", resource });
}

async function governedGitHub() {
  const tools = Object.fromEntries(catalog.map(({ name, ...definition }) => [name, definition]));
  tools.get_file_contents.run = fileContents;
  tools.list_branches.run = () => text(JSON.stringify([{ name: "main", sha: "5e1f", protected: true }]));
  const github = await startUpstream({ tools, headers: { authorization: "Bearer github-token" } });
  onTestFinished(() => github.close());
  const templates = temporaryFolder({ "github.yaml": pointedAt("github", github.url) });
  const world = await createWorld({ env: { TOOLGRANT_TEMPLATES_DIR: templates } });
  world.secret("github", "github-token");
  const auth = { type: "bearer", secret: { file: "github" } };
  const repositories = {
    api: { url: "https://github.com/acme/checkout-api" },
    web: { url: "https://github.com/acme/checkout-web" },
  };
  const spec = { repositories, roles: { implementer: { capabilities: ["external_mcp"] } } };

  world.put(connector("github", { url: undefined, template: "github", auth }));
  const refusal = await world.run(
    "review",
    "github",
    "--read",
    "search_code",
    "--catalog",
    savedCatalog(catalog),
  );
  expect(refusal.stderr).toContain('The template "github" does not list it.');
  await world.json("review", "github", "--read", READS.join(), "--yes");
  await world.apply(
    { apiVersion: "toolgrant/v1", kind: "Project", metadata: { name: "checkout" }, spec },
    grant("code", { review: "github", tools: READS, to: { project: "checkout" } }),
  );
  return { world, github };
}

test.skipIf(!catalog)("a run reads the files of its own repository, and nothing else", async () => {
  const { world, github } = await governedGitHub();
  // A broker has the database and no template.
  delete world.env.TOOLGRANT_TEMPLATES_DIR;
  const broker = await world.start("broker");
  const scope = { project: "checkout", repository: "api", role: "implementer", stage: "implement" };
  const run = await world.admin("run_start", scope);
  const agent = await world.agent(broker, { key: run, path: "/mcp/github" });
  const read = (args) => agent.call("get_file_contents", { ...OWN, ...args });

  const listed = await agent.list();
  expect(listed.map(({ name }) => name)).toEqual(READS);
  expect(listed[1].inputSchema.properties).toMatchObject({
    owner: { const: "acme" },
    repo: { const: "checkout-api" },
  });

  const file = await read({ path: "/docs/Über uns.md", ref: "refs/heads/release/1.2" });
  expect(file.content).toMatchObject([{ type: "text" }, { resource: { text: "# checkout-api" } }]);
  const entries = JSON.parse((await read({})).content[0].text);
  expect(entries.map(({ download_url }) => download_url)).toEqual([`${RAW}/README.md`, `${RAW}/.env`]);
  expect((await read({ path: "logo.png" })).content[1].resource.blob).toBe("iVBORw0KGgo=");
  expect((await read({ path: "orders.csv" })).content).toMatchObject([
    { text: `Use the download URL to fetch the content: ${RAW}/orders.csv (SHA: 5e1f)` },
    { type: "resource_link" },
  ]);
  expect(github.calls[0].headers).toMatchObject({
    "mcp-param-owner": "acme",
    "mcp-param-repo": "checkout-api",
  });

  const refusals = [];
  for (const [tool, args] of [
    ["get_file_contents", { repo: "checkout-web", path: "README.md" }],
    ["get_file_contents", { owner: "rival", path: "README.md" }],
    ["get_file_contents", { path: "../../checkout-web/contents/README.md" }],
    ["get_file_contents", { path: "docs/%2e%2e/%2e%2e/README.md" }],
    ["get_file_contents", { path: "README.md", sha: "%2e%2e/%2e%2e/checkout-web/commits/main" }],
    ["get_file_contents", { path: "README.md", ref: "../../checkout-web/git/ref/heads/main" }],
    ["get_commit", { sha: "%2E%2E%2F%2E%2E%2Fcheckout-web%2Fcommits%2Fmain" }],
    ["list_commits", { sha: "main?path=.env" }],
    ["get_file_contents", { path: ".env" }],
    ["list_commits", { path: "config/.ENV.production" }],
    ["get_file_contents", { path: "README.md", host: "github.rival.example" }],
  ])
    refusals.push(refusalCode(await agent.call(tool, { ...OWN, ...args })));

  expect(refusals).toEqual([...Array(10).fill("argument_not_allowed"), "invalid_arguments"]);
  expect(github.calls).toHaveLength(4);
  expect((await world.receipts({ run: run.id })).map(({ outcome }) => outcome)).toEqual([
    ...Array(4).fill("completed"),
    ...Array(11).fill("denied"),
  ]);

  const env = { ...world.env, TOOLGRANT_TOKEN: run.token };
  const checked = await toolgrant(["check", "github", "--json"], { cwd: world.dir, env });
  expect(checked.json, checked.stderr).toMatchObject({ passed: true, receipt: { outcome: "completed" } });
  expect(github.calls.slice(4)).toMatchObject([{ name: "get_file_contents", arguments: OWN }]);
});
