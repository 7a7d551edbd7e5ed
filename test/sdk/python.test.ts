import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { createClient } from "toolgrant";
import { describe, expect, onTestFinished, test } from "vitest";
import { pythonSdkFiles } from "../../scripts/python-sdk/files.ts";
import { OPERATIONS } from "../../src/control/operations/list.ts";
import { CHECKOUT } from "../api/rest.ts";
import { gitops } from "../controllers/gitops.ts";
import { signedByTestCa } from "../support/certificates.ts";
import { temporaryFolder } from "../support/folders.ts";
import { toFiles } from "../support/manifests.ts";
import { findPython, has } from "../support/programs.ts";
import { startProxy } from "../support/proxy.ts";
import { dispatching } from "../support/runs.ts";
import { eventually } from "../support/world.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const TESTS = join(ROOT, "sdks/python/tests");
const read = (path) => readFileSync(join(ROOT, path), "utf8");

/** CI names a Python that has the wheel installed. Any other gets the source. */
const WITH_WHEEL = process.env.TOOLGRANT_TEST_PYTHON;
const PYTHON = WITH_WHEEL ?? findPython();

/** Runs Python with warnings as errors, and with none of this machine's settings, such as its proxies. */
function python(args, { env = {}, cwd = TESTS } = {}) {
  const source = !WITH_WHEEL && { PYTHONPATH: join(ROOT, "sdks/python/src") };
  return promisify(execFile)(PYTHON ?? "python3", ["-B", "-W", "error", ...args], {
    cwd,
    env: { PATH: process.env.PATH, ...source, ...env },
  });
}

/** A server that answers `{}`, and records each request. */
async function startRecorder(tls = undefined) {
  const requests = [];
  const server = (tls ? createSecureServer(tls) : createServer()).on("request", async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    const { authorization, "content-type": type } = request.headers;
    const body = JSON.parse((await text(request)) || "null");
    requests.push({
      route: `${request.method} ${pathname}`,
      query: [...searchParams],
      authorization,
      type,
      body,
    });
    response.end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`, requests };
}

test("the Python SDK's methods and types are those that `npm run reference` generates", () => {
  for (const [path, source] of Object.entries(pythonSdkFiles())) expect(read(path), path).toBe(source);
  const { version } = JSON.parse(read("package.json"));
  expect(read("sdks/python/pyproject.toml")).toContain(`\nversion = "${version}"\n`);
});

describe.runIf(has("Python 3.10 or later", PYTHON !== undefined))("the Python SDK", () => {
  test("passes its own tests, against servers that count requests", async () => {
    expect((await python(["-m", "unittest"])).stderr).toMatch(/Ran [1-9]\d* tests.*\n\nOK\n$/);
  });

  test("sends every field of every operation as the TypeScript SDK does", async () => {
    const { url, requests } = await startRecorder();
    const awkward = "a/b c?d&e=f+g%2F#é📎";
    const samples = {
      integer: 7,
      boolean: false,
      array: [awkward, "b"],
      object: { snake_case: null, camelCase: 1.5 },
    };
    const inputs = Object.fromEntries(
      OPERATIONS.map(({ name, input }) => [
        name,
        Object.fromEntries(
          Object.entries(input.properties).map(([field, { type }]) => [
            field,
            samples[type] ?? field + awkward,
          ]),
        ),
      ]),
    );

    const env = { TOOLGRANT_URL: `${url}/prefix/`, TOOLGRANT_TOKEN: "t0ken" };
    await python(["call_operations.py", JSON.stringify(inputs)], { env });
    const fromPython = requests.splice(0);
    const client = createClient({ url: env.TOOLGRANT_URL, token: env.TOOLGRANT_TOKEN });
    for (const [name, input] of Object.entries(inputs)) await client.invoke(name, input);

    expect(fromPython).toHaveLength(OPERATIONS.length);
    expect(fromPython).toEqual(requests);
  });

  test("runs the manual's examples against a real server", async () => {
    const { world, tracker } = await dispatching({ brokers: 0 });
    const { url } = await world.start("serve");
    const { token } = await world.admin("key_create", { subject: "dispatcher", admin: true });
    const cwd = temporaryFolder();
    const agent = `#!${process.execPath}
      const { Client, StreamableHTTPClientTransport } = require("${join(ROOT, "node_modules/@modelcontextprotocol/client")}");
      const client = new Client({ name: "agent", version: "1" });
      const requestInit = { headers: { authorization: "Bearer " + process.env.MCP_TOKEN } };
      client.connect(new StreamableHTTPClientTransport(new URL(process.env.MCP_URL), { requestInit }))
        .then(() => client.callTool({ name: "tracker__get_issue", arguments: { key: "PAY-7" } }))
        .then(() => client.close());`;
    writeFileSync(join(cwd, "agent"), agent, { mode: 0o755 });
    const runExample = async (page) => {
      const [, source] = /```python\n(.*?)```/s.exec(read(page));
      return (await python(["-c", source], { cwd, env: { TOOLGRANT_URL: url, TOOLGRANT_TOKEN: token } }))
        .stdout;
    };

    expect(await runExample("docs/python.md")).toBe("finished\ntracker get_issue completed\n");
    expect(tracker.calls).toMatchObject([{ arguments: { key: "PAY-7" } }]);
    expect(await runExample("sdks/python/README.md")).toBe("tracker connected\n");
  });

  test("takes a server from its first connection to a Grant, and revokes that", async () => {
    const { world, repository, start, applied } = await gitops();
    const commit = repository.commit(toFiles(CHECKOUT));
    const inputSchema = {
      type: "object",
      properties: { title: { type: "string" }, id: { type: "integer" } },
    };
    const wiki = await world.upstream({ tools: { create_issue: { inputSchema } } });
    const { url } = await start("serve");
    const { token } = await world.admin("key_create", { subject: "root", admin: true });
    await eventually(applied).toBe(commit);

    const env = { ...repository.env, TOOLGRANT_URL: url, TOOLGRANT_TOKEN: token, WIKI_URL: wiki.url };
    await python([join(TESTS, "administrator.py")], { cwd: repository.dir, env });

    expect(wiki.calls).toMatchObject([{ arguments: { title: "Résumé 📎" } }]);
  }, 120_000);

  test.runIf(has("openssl"))(
    "checks certificates, and tunnels through a proxy except to loopback",
    async () => {
      const { authorityFile, ...tls } = signedByTestCa();
      const { url, requests } = await startRecorder(tls);
      const proxy = await startProxy([url], { login: "ana:pass" });
      const named = url.replace("127.0.0.1", "mcp.localhost");
      const ask = (server, env, context = "None") =>
        python(
          [
            "-c",
            `import ssl, toolgrant; toolgrant.Client("${server}", "t0ken", ssl_context=${context}).status()`,
          ],
          {
            env: { HTTPS_PROXY: proxy.url.replace("//", "//ana:pass@"), ...env },
          },
        );

      await expect(ask(url)).rejects.toThrow(/server_unreachable: .*CERTIFICATE_VERIFY_FAILED/);
      await ask(url, {}, `ssl.create_default_context(cafile="${authorityFile}")`);
      expect([requests.length, proxy.tunnels]).toEqual([1, []]);
      await ask(named, { SSL_CERT_FILE: authorityFile });
      expect([requests.length, proxy.tunnels]).toEqual([2, [new URL(named).host]]);
    },
  );
});
