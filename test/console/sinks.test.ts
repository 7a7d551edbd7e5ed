import { describe, expect, test } from "vitest";
import { createGate } from "../support/gate.ts";
import { sink } from "../support/manifests.ts";
import { has } from "../support/programs.ts";
import { startReceiver } from "../support/sinks.ts";
import { createWorld, eventually, governing } from "../support/world.ts";
import { openBrowser, returnToTab } from "./browser.ts";
import { adminKey } from "./scene.ts";

describe.runIf(has("chromium"))("in Chromium", { timeout: 180_000 }, () => {
  test("a failing Sink is found from the Overview, tested, and seen to recover", async () => {
    const world = await createWorld();
    const chat = await startReceiver(() => [503, { "retry-after": "3600" }, "<img src=/planted>"]);
    await world.apply(...governing(await world.upstream()));
    const ui = await openBrowser(await world.start("serve"));
    const { page, button, link, open, row, sees } = ui;
    const card = page.getByRole("region", { name: /^chat/ });
    const soon = (within) =>
      eventually(async () => {
        await returnToTab(page);
        return within.innerText();
      });
    await ui.signIn(await adminKey(world), "/sinks");
    await sees("No Sink is applied");

    // The example that the empty page offers is a valid manifest.
    world.write({ "sinks/chat.yaml": await page.locator("pre").innerText() });
    expect(await world.json("validate")).toMatchObject({ valid: true });

    world.secret("hook", `${chat.origin}/services/s3cret`);
    await world.apply(sink("chat", { urlSecret: { file: "hook" }, origin: chat.origin }));
    await world.admin("key_create", { subject: "ana" });
    await open("Overview");
    const needs = page.getByRole("region", { name: "Needs a person" });
    await soon(needs).toContain("Failing, or far behind");
    await link("1 Sinks Failing, or far behind").click();
    await sees(`${chat.origin} answered HTTP 503.`, card);
    await sees("Next attempt", card);
    await button("Send a test").click();
    await sees(/The test failed\. .* 503\. Check that the receiver is healthy\./, card);
    expect(await page.content()).not.toMatch(/s3cret|planted/);

    chat.answer = () => 204;
    await button("Send a test").dblclick();
    await sees("The test was accepted, with HTTP 204", card);
    await soon(card).toMatch(/delivering.*Lag\s+none\s+Delivered\s+\d+ records, the latest/s);
    expect(chat.records("sink.test")).toMatchObject([{ sink: { name: "chat", by: "maya" } }]);
    await open("History");
    await sees("chat", row("Sent a Sink a test").first());

    // The receiver takes its time, and an old event waits, though no attempt has failed.
    const gate = createGate();
    chat.answer = () => gate.hold(200);
    await world.sql(
      "insert into events (kind, at, subject, body) values ('act', now() - interval '2 hours', 'maya', $1)",
      [JSON.stringify({ action: "resume", details: {} })],
    );
    await open("Overview");
    await soon(needs).toContain("Failing, or far behind");
    await open("Sinks");
    await soon(card).toMatch(/behind.*that a controller is running.*2h, 1 event/s);
    gate.open();
  });
});
