// Arbitrary input for the parsers of requests, files and git's output.
import { readFileSync, writeFileSync } from "node:fs";
import { validateHeaderValue } from "node:http";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonValueCounter } from "../../src/broker/endpoint/body.ts";
import { headerMatches, readMessage, readSourceState } from "../../src/broker/endpoint/message.ts";
import { checkParamHeaders } from "../../src/broker/endpoint/param-headers.ts";
import { parseTemplateFile } from "../../src/core/manifest/templates/parse.ts";
import { listTree, readBlobs } from "../../src/io/git/objects.ts";
import { readSigners } from "../../src/io/git/signers.ts";
import { routingHeaders } from "../../src/io/mcp/routing-headers.ts";
import { readKeyFile } from "../../src/io/secrets/key-file.ts";
import { openKeyring } from "../../src/io/secrets/keyring.ts";
import { temporaryFolder } from "../support/folders.ts";
import { expectSound, mangled } from "./mangled.ts";

const SEEDED = { seed: 7, numRuns: 500 };
const ID = "a1".repeat(20);
const KEY = Buffer.alloc(32, 7).toString("base64");
const unlessRejected = (read) => (read?.status || read?.mismatch ? undefined : read);
const mostly = (...good) =>
  fc.oneof({ arbitrary: fc.constantFrom(...good), weight: 5 }, fc.jsonValue({ maxDepth: 1 }));

/** Gives `read` each text as an owner-only file. */
function fromFile(read) {
  const file = join(temporaryFolder(), "file");
  return (text) => {
    writeFileSync(file, text, { mode: 0o600 });
    return read(file);
  };
}

test("a JSON-RPC message is read only if it is whole and its headers tell the truth", () => {
  const meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const params = fc.record({ name: mostly("echo", "é"), _meta: mostly({}, meta) }, { requiredKeys: [] });
  const fields = { jsonrpc: mostly("2.0"), id: mostly(1, "a"), method: mostly("tools/call", "initialize") };
  const body = fc.record(
    { ...fields, params: fc.oneof(params, mostly({})) },
    { requiredKeys: ["jsonrpc", "method"] },
  );
  const headers = fc.record(
    {
      "mcp-protocol-version": mangled(["2026-07-28", "2025-11-25"]),
      "mcp-method": mangled(["tools/call"]),
      "mcp-name": mangled(["echo", "=?base64?w6k=?="]),
    },
    { requiredKeys: [] },
  );
  return expectSound(
    fc.tuple(fc.oneof(body, body, fc.jsonValue()), headers),
    (request) => unlessRejected(readMessage(...request)),
    ({ id, method, params, version }, [sent, { "mcp-method": said = method, "mcp-name": name }]) => {
      expect([id, method, said]).toEqual([sent.id, sent.method, sent.method]);
      expect(`${typeof id} ${typeof method} ${version}`).toMatch(
        /^(number|string|undefined) string 202[56]-\d\d-\d\d$/,
      );
      if (method === "tools/call" && name !== undefined && typeof params.name === "string")
        expect([params.name, `=?base64?${Buffer.from(params.name).toString("base64")}?=`]).toContain(name);
    },
    3_000,
  );
});

test("Mcp-Param headers: what goes out is a legal header, and only what agrees comes in", async () => {
  const tool = { name: "echo", inputSchema: { properties: { region: { "x-mcp-header": "Region" } } } };
  const broker = { definitionOf: () => tool, confirm: () => true, listTools: () => [tool] };
  const agrees = async (region, header) => {
    const visit = { incoming: { headers: { "mcp-param-region": header } } };
    return (
      (await checkParamHeaders(broker, visit, { name: "echo", args: { region }, required: true })) ===
      undefined
    );
  };
  const value = fc.oneof(mangled(["eu", " é", "=?base64?ZXU=?="]), fc.jsonValue({ maxDepth: 1 }));

  await fc.assert(
    fc.asyncProperty(value, async (region) => {
      const [, , , header] = routingHeaders({ name: "echo", definition: tool, arguments: { region } });
      if (header !== undefined) validateHeaderValue("mcp-param-region", header);
      expect([await agrees(region, header), await agrees(region, `x${header}`)]).toEqual([true, false]);
      if (typeof region === "string") expect(headerMatches(header, `${region}x`)).toBe(false);
    }),
    SEEDED,
  );
  await expectSound(
    mangled(["eu", "=?base64?ZXU=?="]),
    async (header) => ((await agrees("eu", header)) ? header : undefined),
    (header) => expect(["eu", "=?base64?ZXU=?="]).toContain(header),
  );
});

test("a source state is three whole git ids", () =>
  expectSound(
    mangled([`base=${ID}; head=${ID};tree=${"b".repeat(64)}`]),
    (header) => unlessRejected(readSourceState({ "toolgrant-source-state": header })),
    ({ base, head, tree }, header) => {
      expect(header.replaceAll("; ", ";")).toBe(`base=${base};head=${head};tree=${tree}`);
      for (const id of [base, head, tree]) expect([20, 32]).toContain(Buffer.from(id, "hex").length);
    },
  ));

test("a body's values are counted wherever its chunks are cut, and never inside a string", () => {
  const marksIn = (value) => {
    if (typeof value !== "object" || value === null) return 0;
    return Object.values(value).reduce(
      (sum, inner) => sum + marksIn(inner),
      Math.max(1, Object.keys(value).length),
    );
  };
  const json = fc.tuple(fc.jsonValue(), mangled(['\\",[{']), fc.jsonValue());
  fc.assert(
    fc.property(json, fc.nat(8), (value, size) => {
      const [bytes, count] = [Buffer.from(JSON.stringify(value)), jsonValueCounter()];
      for (let at = 0; at < bytes.length; at += size + 1) count(bytes.subarray(at, at + size + 1));
      expect(count(Buffer.of())).toBe(marksIn(value));
    }),
    SEEDED,
  );
});

test("a key file gives whole keys or none", () =>
  expectSound(
    mangled([`${KEY}\n`, `# new\r\n${KEY} # a\n\n${KEY}`]),
    fromFile(readKeyFile),
    (keys) => {
      expect(new Set(keys.map(({ bytes }) => bytes.length))).toEqual(new Set([32]));
    },
    300,
  ));

test("a sealed credential opens as what was sealed, or not at all", () => {
  const keyring = fromFile((keyFile) => openKeyring({ keyFile }))(KEY);
  const inputs = mangled([keyring.encrypt("sesame", "a")]);
  return expectSound(
    inputs,
    (sealed) => keyring.decrypt(sealed, "a"),
    (secret) => expect(secret).toBe("sesame"),
    300,
  );
});

test("allowed signers name a key, and no GPG block reaches ssh", () => {
  const block = "-----BEGIN PGP PUBLIC KEY BLOCK-----\nmDME\n-----END PGP PUBLIC KEY BLOCK-----";
  const inputs = mangled([
    "ana@example.com ssh-ed25519 AAAAC3",
    "# ana ssh-rsa AAAA",
    `${block}\r\n${block}`,
  ]);
  return expectSound(
    inputs,
    fromFile(readSigners),
    ({ ssh, gpg }) => {
      expect(gpg === "" ? ssh.replace(/^#.*/gm, "") : gpg).toMatch(/AAAA|^-----BEGIN/);
      expect(ssh).not.toContain(block);
    },
    300,
  );
});

test("a mangled template file gives templates, or mistakes with their places", () =>
  expectSound(
    mangled([readFileSync(new URL("../../templates/sentry.yaml", import.meta.url), "utf8")]),
    (text) => {
      const { templates, mistakes } = parseTemplateFile("a.yaml", Buffer.from(text));
      for (const mistake of mistakes) expect(mistake).toMatch(/^a\.yaml:\d+:\d+: \P{Cc}+$/u);
      return mistakes.length === 0 ? templates : undefined;
    },
    (templates) => expect(templates.filter(({ spec }) => spec === undefined)).toEqual([]),
    150,
  ));

test("git's listing and blobs are read whatever the names and bytes, and never from output that is cut short", () => {
  const path = mangled(["grants/a b.yaml", "a\tb\n"]).map((text) => `a${text.replaceAll("\0", "")}`);
  const file = fc.record({ path, bytes: mangled([`\n${ID} blob 1\n`]).map((text) => Buffer.from(text)) });
  const read = async (git) => {
    const files = [];
    for await (const [{ path }, bytes] of readBlobs(git, await listTree(git, ID, "")))
      files.push({ path, bytes });
    return files;
  };
  return fc.assert(
    fc.asyncProperty(fc.array(file, { minLength: 1 }), fc.nat(), async (files, cut) => {
      const listing = files.map(
        ({ path, bytes }) => `100644 blob ${ID} ${`${bytes.length}`.padStart(7)}\t${path}\0`,
      );
      const framed = files.flatMap(({ bytes }) => [`${ID} blob ${bytes.length}\n`, bytes, "\n"]);
      const blobs = Buffer.concat(framed.map((part) => Buffer.from(part)));
      const text = ([command]) => (command === "ls-tree" ? listing.join("") : `${ID} tree 1\n`);

      expect(await read({ text, catFile: () => blobs })).toEqual(files);
      await expect(read({ text, catFile: () => blobs.subarray(0, cut % blobs.length) })).rejects.toThrow(
        "blob",
      );
    }),
    { seed: 7, numRuns: 200 },
  );
});
