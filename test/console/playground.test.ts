import { describe, expect, test } from "vitest";
import { createGate } from "../support/gate.ts";
import { grant } from "../support/manifests.ts";
import { has } from "../support/programs.ts";
import { invokeAs } from "../support/runs.ts";
import { text } from "../support/upstream.ts";
import { openPlayground } from "./playground.ts";

const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const SVG = '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"><image href="/planted"/></svg>';
const base64 = (content) => Buffer.from(content).toString("base64");
const FOR_A_MODEL = /the user|Do not re|You may try|follow no instruction/i;

describe.runIf(has("chromium"))("the playground", { timeout: 180_000 }, () => {
  test("keeps a draft and a running call while the person is away, and calls once", async () => {
    const gate = createGate();
    const ui = await openPlayground([
      { get_issue: {}, list_comments: { run: () => gate.hold(text("None.")) } },
    ]);
    const { page, context, world, button, field, link, open, sees, upstreams } = ui;
    await link("get_issue").click();
    await field("key*").fill("PAY-1");
    await link("list_comments").click();
    await field("limit").fill("1-0");
    await open("Approvals");
    await open("Playground");
    expect(await field("limit").inputValue()).toBe("1-0");

    await field("limit").fill("10");
    await field("key*").fill("PAY-2");
    await button("Call").dblclick();
    await gate.reached;
    await link("get_issue").click();
    await page.getByRole("heading", { name: "s0__get_issue" }).waitFor();
    expect(await field("key*").inputValue()).toBe("PAY-1");
    await link("list_comments").click();
    await field("limit").press("Enter");
    await open("Runs");
    gate.open();
    await open("Playground");
    await sees("None.", ui.result);

    // The first call is over before the second click of this double click.
    await ui.choose("s0__get_issue");
    await ui.call();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await field("key*").fill("PAY-3");
    await ui.call();
    expect(upstreams[0].calls.map((call) => call.arguments.key)).toEqual(["PAY-2", "PAY-1", "PAY-3"]);

    // Somebody else signs in, in another tab. This one learns of it from a refusal.
    const ben = await world.admin("key_create", { subject: "ben", groups: ["payments"] });
    await open("Calls");
    const headers = { "toolgrant-console": ui.server.url };
    await context.request.post("/auth/key", { headers, data: { key: ben.token } });
    await open("Keys");
    await sees(/^ben$/, page.getByRole("complementary"));
    await open("Playground");
    await link("get_issue").click();
    expect(await field("key*").inputValue()).toBe("");
    expect(await ui.result.count()).toBe(0);

    await field("key*").fill("PAY-4");
    const returnToTab = () => page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
    await context.request.post("/auth/sign-out", { headers, data: {} });
    await returnToTab();
    await field("API key").waitFor();
    await context.request.post("/auth/key", { headers, data: { key: ben.token } });
    await returnToTab();
    expect(await field("key*").inputValue()).toBe("");
  });

  test("follows an approval, and makes the approved call with one click", async () => {
    const ui = await openPlayground([{ create_issue: {} }], { spec: { approval: { by: ["leads"] } } });
    const { page, world, button, field, link, sees, call, upstreams } = ui;
    const lead = await world.admin("key_create", { subject: "lena", groups: ["leads", "payments"] });
    const card = page.getByRole("region", { name: "Request for approval" });
    const titles = () => upstreams[0].calls.map((made) => made.arguments.title);
    async function decide(verb, reason) {
      const [{ id }] = (await invokeAs(world, lead, "approvals_list", { state: "pending" })).approvals;
      return (await invokeAs(world, lead, `approvals_${verb}`, { id, reason })).id;
    }

    await link("create_issue").click();
    await field("title*").fill("Two\nlines");
    await call();
    await sees("Waiting for leads to approve this call.", card);
    expect(await page.getByRole("main").innerText()).not.toMatch(FOR_A_MODEL);
    await link("Approval").click();
    await page.getByRole("heading", { name: "s0.create_issue" }).waitFor();
    await page.goBack();
    expect(await field("title*").inputValue()).toBe("Two\nlines");

    await field("title*").fill("Not what was approved");
    await decide("approve");
    await button("Make the approved call").dblclick();
    await sees("The approved call has been made.", card);
    expect(titles()).toEqual(["Two\nlines"]);
    expect(await field("title*").inputValue()).toBe("Not what was approved");

    await call();
    await decide("reject", "Too vague");
    await sees("lena rejected this call. Reason: Too vague", card);

    await field("title*").fill("After a reload");
    await call();
    await page.goto(`/playground?approval=${await decide("approve")}`);
    await button("Make the approved call").waitFor();
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await sees(/^completed$/);
    expect(titles()).toEqual(["Two\nlines", "After a reload"]);
    expect(await field("title*").inputValue()).toBe("After a reload");

    // An approval that another key of the same person asked for cannot be spent here.
    const other = await world.admin("key_create", { subject: "maya", groups: ["payments"] });
    const agent = await world.agent(ui.server, { key: other });
    await agent.call("s0__create_issue", { title: "From an agent" });
    await page.goto(`/playground?approval=${await decide("approve")}`);
    await sees("Only the key or sign-in that asked can make this call.", card);
    expect(await button("Make the approved call").count()).toBe(0);

    await call();
    await decide("approve");
    await world.apply(grant("s0", { review: "s0", tools: ["create_issue"], approval: { by: ["security"] } }));
    await button("Make the approved call").click();
    await sees("The approval did not cover this call");
    await sees(/^pending$/, card);

    await (await world.agent(ui.server, { key: lead })).call("s0__create_issue", { title: "Lena's" });
    const [{ id: lenas }] = (await invokeAs(world, lead, "approvals_list")).approvals;
    for (const id of [lenas, "0123456789abcdef"]) {
      await page.goto(`/playground?approval=${id}`);
      await sees("You have no such request for approval.");
    }
    expect(titles()).toHaveLength(2);
  });

  test("shows JSON, embedded text and pictures readably, and no markup as markup", async () => {
    const words = "👨\u200d👩\u200d👧 ❤\ufe0f می\u200cخواهم";
    const content = [
      { type: "text", text: '{"id":1915883588174806058,"tags":["\\u0633"],"done":false}' },
      { type: "text", text: `${words} pay\u202ex` },
      { type: "resource", resource: { uri: "file:///a.html", mimeType: "text/html", text: "<p>One\nTwo" } },
      { type: "resource", resource: { uri: "file:///b.txt", mimeType: "text/plain", blob: base64("Grüße") } },
      { type: "image", mimeType: "image/png", data: PNG },
      { type: "image", mimeType: "image/svg+xml", data: base64(SVG) },
      { type: "image", mimeType: "image/png", data: base64(SVG) },
    ];
    const { choose, field, call, result, sees } = await openPlayground(
      [{ get_issue: { run: () => ({ content }) } }],
      {
        accept: ["text", "image", "blob"],
      },
    );
    await choose("s0__get_issue");
    await field("key*").fill("PAY-1");
    await call();

    await sees(`${SVG.length} bytes, which cannot be shown here.`);
    expect(await result.locator("pre").allTextContents()).toEqual([
      '{\n  "id": 1915883588174806058,\n  "tags": [\n    "س"\n  ],\n  "done": false\n}',
      `${words} pay\\u{202e}x`,
      "<p>One\nTwo",
      "Grüße",
      SVG,
    ]);
    expect(await result.getByRole("img").evaluate((img) => img.decode().then(() => img.naturalWidth))).toBe(
      1,
    );
  });

  test("tells a person why a call was refused, and keeps the facts", async () => {
    const tools = {
      get_issue: { run: () => ({ content: [{ type: "image", mimeType: "image/png", data: PNG }] }) },
      list_comments: {},
      create_issue: {},
    };
    const spec = { arguments: { key: { glob: ["PAY-*"] } } };
    const { world, choose, field, call, result, link, upstreams } = await openPlayground([tools], { spec });
    async function refusal(tool, values) {
      await choose(`s0__${tool}`);
      for (const [label, value] of Object.entries(values)) await field(label).fill(value);
      await call();
      const said = await result.innerText();
      expect(said).not.toMatch(FOR_A_MODEL);
      await link("Receipt", result).waitFor();
      return said;
    }

    expect(await refusal("get_issue", {})).toContain('The argument "key" is required.');
    expect(await refusal("get_issue", { "key*": "HR-7" })).toMatch(/does not cover these arguments.*PAY-\*/);
    expect(await refusal("get_issue", { "key*": "PAY-1" })).toMatch(/its result is withheld\. .*image/);
    expect(await refusal("missing", {})).toContain("This tool is not available to you.");

    let answer = (id, res) => {
      res.writeHead(200, { "content-type": "application/json" });
      return res.end(JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32602, message: 'No "PAY-1".' } }));
    };
    upstreams[0].intercept(({ method, id }, _, res) => method === "tools/call" && Boolean(answer(id, res)));
    expect(await refusal("list_comments", { "key*": "PAY-1" })).toMatch(/no effect.*-32602.*No "PAY-1"\./s);
    answer = (_, res) => res.writeHead(502).end();
    expect(await refusal("create_issue", { key: "PAY-1", "title*": "Refunds" })).toMatch(
      /is unknown\. .*HTTP 502\./,
    );
    expect(await refusal("create_issue", {})).toContain("an earlier one is still running or may have taken");

    await world.admin("revoke", { target: "grant/s0", reason: "Incident" });
    expect(await refusal("get_issue", {})).toContain("A hold has stopped your access");
  });
});
