import { describe, expect, test } from "vitest";
import { createGate } from "../support/gate.ts";
import { grant } from "../support/manifests.ts";
import { startModel } from "../support/model.ts";
import {
  FILTERED,
  finishing,
  hanging,
  PROVIDER_DOWN,
  strictAboutOrder,
  TOO_LONG,
} from "../support/model-failures.ts";
import { has } from "../support/programs.ts";
import { text } from "../support/upstream.ts";
import { createWorld, eventually, governing } from "../support/world.ts";
import { openBrowser, returnToTab } from "./browser.ts";

const filing = (title) => ({ calls: [["tracker__create_issue", { key: "PAY", title }]] });

async function chatting() {
  const model = await startModel(() => ({ text: "Hello, ana." }));
  const world = await createWorld({ env: model.env });
  const tracker = await world.upstream({ tools: { create_issue: { run: () => text("Filed PAY-9") } } });
  await world.apply(
    ...governing(tracker),
    grant("files", {
      tools: ["create_issue", { name: "get_issue", arguments: { key: { glob: ["PAY-*"] } } }],
    }),
  );
  const server = await world.start("controller", "--dir", world.dir);
  const key = (subject) => world.admin("key_create", { subject, groups: ["payments"] });
  const ui = await openBrowser(server);
  const ana = await key("ana");
  await ui.signIn(ana, "/chat");
  await ui.field("tracker").check();
  const log = ui.page.getByRole("log");
  return {
    ...ui,
    model,
    tracker,
    server,
    key,
    ana,
    log,
    async say(message) {
      await ui.page.locator("[role=log][aria-busy=false]").waitFor();
      await ui.field("Message").fill(message);
      await ui.page.keyboard.press("Enter");
    },
    lastPrompt: () => JSON.stringify(model.requests.at(-1).messages),
  };
}

describe.runIf(has("chromium"))("in Chromium", { timeout: 180_000 }, () => {
  test("a chat outlives its page, but not its session", async () => {
    const { page, context, model, server, key, ana, log, say, open, field, sees, lastPrompt } =
      await chatting();
    const gate = createGate();
    model.script = () => gate.hold({ text: "Hello, ana." });
    await say("Hello?");
    await sees("Waiting for the model…");
    await field("Message").fill("Half a thou");
    await open("Runs");
    gate.open();
    await open("Chat");
    await sees("Hello, ana.", log);
    expect(await field("Message").inputValue()).toBe("Half a thou");
    expect(await field("tracker").isChecked()).toBe(true);
    await say("Still there?");
    await eventually(lastPrompt).toMatch(/Hello, ana.*Still there/);

    // Another tab signs out, and then in again.
    const inAnotherTab = (path, data) =>
      context.request.post(path, { data, headers: { "toolgrant-console": server.url } });
    await inAnotherTab("/auth/sign-out", {});
    await returnToTab(page);
    await sees("Your session has ended.");
    await inAnotherTab("/auth/key", { key: ana.token });
    await returnToTab(page);
    await sees("Choose connectors, and ask something.", log);

    await field("Message").fill("For ana's eyes");
    await inAnotherTab("/auth/key", { key: (await key("ben")).token });
    await returnToTab(page);
    await sees("ben", page.getByRole("complementary"));
    expect(await field("Message").inputValue()).toBe("");
  });

  test("the model remembers its writes after an error and after Stop, which erases nothing", async () => {
    const { model, tracker, log, say, button, sees, lastPrompt } = await chatting();
    model.script = (body, res) => (body.messages.length === 1 ? filing("Refunds") : PROVIDER_DOWN(body, res));
    await say("File one about refunds.");
    await sees("Provider returned error", log);

    const gate = createGate();
    tracker.tools.create_issue.run = () => gate.hold(text("Filed PAY-10"));
    model.script = strictAboutOrder(() => filing("Payouts"));
    await say("And one about payouts.");
    await gate.reached;
    expect(lastPrompt()).toContain("Filed PAY-9");
    await sees("Waiting for the tool…");
    await button("Stop").dblclick({ delay: 50 });
    await sees("outcome unknown", log);
    await sees("Filed PAY-9", log);
    gate.open();

    model.script = strictAboutOrder(() => ({ text: "One or two." }));
    await say("How many did you file?");
    await sees("One or two.", log);
    expect(lastPrompt()).toMatch(/Filed PAY-9.*Payouts.*may have taken effect/);

    await button("New chat").click();
    await say("Hello?");
    await eventually(() => model.requests.at(-1).messages).toEqual([{ role: "user", content: "Hello?" }]);
  });

  test("each way for a reply to fail is told to the person, and the chat goes on", async () => {
    const { model, log, say, button, field, sees, lastPrompt } = await chatting();
    for (const [script, words] of [
      [finishing("stop", { content: "" }), "The model gave no answer."],
      [finishing("content_filter", {}), "content filter of the model's provider stopped the reply"],
      [finishing("length", { content: "First," }), "The reply was cut off"],
      [TOO_LONG.OpenAI, "is too long for the model"],
    ]) {
      model.script = script;
      await say("Tell me.");
      await sees(words, log);
    }

    // A question that is refused comes back to be edited, and does not stay in the conversation.
    model.script = FILTERED.Azure;
    await say("Something rude");
    await sees("refused the conversation", log);
    await eventually(() => field("Message").inputValue()).toBe("Something rude");
    model.script = hanging;
    await say("Something polite");
    await eventually(lastPrompt).toContain("polite");
    expect(lastPrompt()).not.toContain("rude");
    await button("Stop").click();

    model.script = ({ tools }) =>
      tools
        ? { calls: [["tracker__get_issue", { key: "HR-7" }], ["tracker__made_up"]] }
        : { text: "I may not." };
    await say("Read HR-7.");
    await sees("I may not.", log);
    await sees("Your access does not cover these arguments.", log);
    await sees("because the model may not use this tool", log);
    expect(await log.textContent()).not.toMatch(/the user|TOOLGRANT_/);
  });
});
