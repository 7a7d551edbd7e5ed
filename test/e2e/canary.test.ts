import { inspect } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { refusalCode } from "../support/clients.ts";
import { startIssuer } from "../support/issuer.ts";
import { grant, sink } from "../support/manifests.ts";
import { age, login, protect, registeredClient, storedTokens } from "../support/oauth.ts";
import { has } from "../support/programs.ts";
import { startReceiver } from "../support/sinks.ts";
import { text } from "../support/upstream.ts";
import { startVault } from "../support/vault.ts";
import { createWorld, eventually, governing } from "../support/world.ts";

const [FILED, VAULTED, CLIENT] = ["canary-file-93f1c7d2", "canary-vault-5b8e0a64", "canary-client-0c47be19"];
const [HOOK, SINK_TOKEN, SINK_KEY] = [
  "canary-hook-71d0c3aa",
  "canary-sink-e2946b05",
  "CanarySigningKey4f8a2c61d97b03e5",
];
const COMMANDS = [
  "plan",
  "plan --format markdown",
  "drift --discover --json",
  "status --json",
  "catalog --json",
  "history --json",
  "calls list --json",
  "audit export",
  "audit export --format records",
  "keyring list --json",
  "review signed --read get_issue --json",
];

test.runIf(has("vault"))(
  "no credential appears in any reply, output, log, metric, receipt or table",
  async () => {
    const vault = await startVault();
    onTestFinished(vault.stop);
    await vault.put("client", { secret: CLIENT });
    await vault.put("tracker", { token: VAULTED });
    const recording = { TOOLGRANT_RECORD: "arguments,results", TOOLGRANT_LOG_LEVEL: "debug" };
    const world = await createWorld({ spawn: true, env: { ...(await vault.environment()), ...recording } });
    world.secret("tracker", FILED);
    const issuer = await startIssuer({ clients: [registeredClient(CLIENT)] });
    const client = {
      type: "oauth2",
      issuer: issuer.url,
      clientId: "toolgrant",
      secret: { vault: "client", key: "secret" },
    };
    const auths = {
      filed: { type: "bearer", secret: { file: "tracker" } },
      vaulted: { type: "bearer", secret: { vault: "tracker", key: "token" } },
      service: { ...client, flow: "client_credentials" },
      signed: client,
    };

    const canaries = new Set([FILED, VAULTED, CLIENT, world.env.TOOLGRANT_VAULT_TOKEN]);
    const collectTokens = async () => {
      for (const { accessToken, refreshToken } of await storedTokens(world))
        canaries.add(accessToken).add(refreshToken ?? accessToken);
    };
    const servers = {};
    for (const [name, auth] of Object.entries(auths)) {
      // Each repeats every token that it was ever sent. One that is also the issuer knows more.
      const run = async (_args, { progress }) => {
        const sent = servers[name].requests.map(({ headers }) => headers.authorization?.slice(7) ?? "");
        const refresh =
          name === "signed" ? (await storedTokens(world)).map((one) => one.refreshToken ?? "") : [];
        const known = [...new Set([...sent, ...refresh, auth.type === "oauth2" ? CLIENT : ""])];
        await progress(1, 2, known.join(" "));
        return text([...known, ...known.map(btoa)].join(" "));
      };
      servers[name] = await world.upstream({ tools: { get_issue: { run } } });
      if (auth.type === "oauth2") protect(servers[name], issuer);
      world.put(...governing(servers[name], { name, connector: { auth } }), grant(name, { review: name }));
    }

    // Each Sink but the first fails in its own way. Those that answer quote the URL and the headers that they were sent.
    const receiver = await startReceiver(({ url, headers }, response) => {
      const status = Number(url.split("/")[1]);
      if (!status) return void response.socket.end(`${url} ${headers.authorization}\r\n\r\n`);
      return [status, { location: url, "retry-after": HOOK }, JSON.stringify({ url, headers })];
    });
    const hooks = {
      ...Object.fromEntries(
        [200, 307, 400, 401, 429].map((status) => [`s${status}`, `${receiver.origin}/${status}`]),
      ),
      garbage: `${receiver.origin}/garbage`,
      elsewhere: "https://elsewhere.example",
      malformed: "http://[",
    };
    await vault.put("sink", { token: SINK_TOKEN });
    world.secret("signing", `whsec_${SINK_KEY}`);
    for (const canary of [HOOK, SINK_TOKEN, SINK_KEY]) canaries.add(canary);
    for (const [name, url] of Object.entries(hooks)) {
      world.secret(name, `${url}/${HOOK}?token=${HOOK}`);
      world.put(
        sink(name, {
          ...{ urlSecret: { file: name }, origin: receiver.origin, include: ["arguments", "results"] },
          ...{
            auth: { type: "bearer", secret: { vault: "sink", key: "token" } },
            signWith: { file: "signing" },
          },
        }),
      );
    }

    const seen = [
      await world.run("plan"),
      await world.run("plan", "--json"),
      await world.run("apply", "--yes"),
    ];
    const answer = (url) => {
      canaries.add(url.searchParams.get("code"));
      return fetch(url);
    };
    seen.push(await login(world, issuer, { args: ["signed", "--port", "0"], answer }));
    const server = await world.start("serve");
    const agent = await world.agent(server);
    const callAll = async () => {
      const onprogress = (one) => seen.push(one);
      const replies = await Promise.all(
        Object.keys(auths).map((name) => agent.call(`${name}__get_issue`, { key: "A" }, { onprogress })),
      );
      seen.push(replies);
      await collectTokens();
      return replies.map((reply) => refusalCode(reply) ?? reply.content[0].text.includes("[redacted]"));
    };

    expect(await callAll()).toEqual([true, true, true, true]);
    await age(world);
    expect(await callAll()).toEqual([true, true, true, true]);
    await eventually(async () => {
      const { sinks } = await world.admin("status");
      return sinks.filter(({ delivered, skipped, problem }) => delivered || skipped || problem).length;
    }).toBe(Object.keys(hooks).length);
    const tested = await Promise.allSettled(
      Object.keys(hooks).map((name) => world.admin("sink_test", { name })),
    );
    expect(tested.map(({ value }) => value?.status)).toEqual([200, ...Array(7).fill(undefined)]);
    seen.push(
      inspect(tested, { depth: null }),
      await world.run("sinks", "test", "s401"),
      await world.run("doctor"),
    );
    for (const command of COMMANDS) {
      const result = await world.run(...command.split(" "));
      expect(result.code, `${command}: ${result.stderr}`).toBe(0);
      seen.push(result);
    }
    // Now each answers 401, and quotes what it was sent.
    for (const one of Object.values(servers)) one.headers = { authorization: "Bearer another" };
    expect(await callAll()).toEqual(Array(4).fill("upstream_refused"));
    seen.push(await world.run("drift", "--discover"), await world.admin("status"));
    await collectTokens();

    for (const { invocationId } of await world.receipts())
      seen.push(await world.admin("calls_show", { invocationId }));
    for (const { tablename } of await world.sql(
      "select tablename from pg_tables where schemaname = current_schema()",
    ))
      seen.push(await world.sql(`select t::text from ${tablename} t`));
    seen.push(receiver.requests.map(({ body }) => body));
    const everything = JSON.stringify([seen, server.output, await server.metrics()]);

    // Recorded results are in there, so the search has something to find.
    expect(JSON.stringify(await world.sql("select body from events"))).toContain("[redacted]");
    expect(receiver.requests[0]).toMatchObject({
      url: expect.stringContaining(HOOK),
      headers: { authorization: `Bearer ${SINK_TOKEN}` },
    });
    expect(canaries.size).toBeGreaterThanOrEqual(10);
    const forms = [...canaries].flatMap((canary) => [
      canary,
      btoa(canary).slice(0, -4),
      Buffer.from(canary).toString("hex"),
    ]);
    expect(forms.filter((form) => everything.includes(form))).toEqual([]);
  },
  180_000,
);
