import { expect, test } from "vitest";
import { grant } from "../support/manifests.ts";
import { startModel } from "../support/model.ts";
import { has } from "../support/programs.ts";
import { callAs } from "../support/runs.ts";
import { createWorld, governing } from "../support/world.ts";
import { openBrowser } from "./browser.ts";
import { adminKey } from "./scene.ts";

/** HTML and Markdown. Rendered, either would make an element that leads to /planted. */
const marked = (place) => `<img src=/planted onerror=alert(1)>${place} [a](/planted) ![b](/planted)`;

test.runIf(has("chromium"))("markup stays text, wherever it comes from", { timeout: 180_000 }, async () => {
  const model = await startModel(({ messages }) =>
    messages.at(-1).role === "user"
      ? { calls: ["PAY-1", marked("model's argument")].map((key) => ["tracker__get_issue", { key }]) }
      : { text: marked("answer") },
  );
  const world = await createWorld({ env: model.env });
  const properties = {
    key: { type: "string", description: marked("field") },
    [marked("name")]: { type: "string", enum: [marked("option")] },
  };
  const tracker = await world.upstream({
    tools: {
      get_issue: {
        description: `${marked("description")}\u202e`,
        inputSchema: { type: "object", properties },
        run: () => ({ content: [{ type: "text", text: marked("result") }] }),
      },
    },
  });
  await world.apply(...governing(tracker), grant("reads", { arguments: { key: { glob: ["*"] } } }));
  const server = await world.start("serve", "--dir", world.dir);
  const subject = "<img/src=/planted>";
  const caller = await world.admin("key_create", { subject, groups: ["payments"] });
  const traceId = "4bf92f3577b34da6a3ce929d0e0e4736";
  const headers = {
    "user-agent": "<img/src=/planted>client",
    traceparent: `00-${traceId}-00f067aa0ba902b7-01`,
  };
  const { id } = await callAs(server, caller, "get_issue", { key: marked("argument") }, headers);
  await world.admin("revoke", { target: `subject/${subject}`, reason: marked("reason") });

  const ui = await openBrowser(server);
  const { page, button, field, open } = ui;
  async function showsAsText(...texts) {
    for (const text of texts) await page.getByText(text).first().waitFor({ state: "attached" });
    expect(await page.locator("[src*=planted], [href='/planted'], [onerror]").count()).toBe(0);
  }

  await ui.signIn(await adminKey(world), `/calls/${id}`);
  await showsAsText(subject, marked("argument"), "<img/src=/planted>client", "127.0.0.1", traceId);
  await open("Holds");
  await showsAsText(subject, marked("reason"));
  await open("Connectors");
  await ui.link("tracker").click();
  await ui.row("get_issue").getByText("Schema").click();
  await showsAsText(marked("description"), marked("field"));
  expect(await page.locator("mark").allTextContents()).toEqual(["\\u{202e}"]);

  await ui.link("Try").click();
  await field("key").fill("PAY-1");
  await button("Call").click();
  await showsAsText(...["description", "field", "name", "option", "result"].map(marked));

  await open("Chat");
  await field("tracker").check();
  await field("Message").fill(marked("question"));
  await button("Send").click();
  await showsAsText(...["question", "model's argument", "result", "answer"].map(marked));

  tracker.tools.get_issue.description = marked("drift");
  await open("Drift");
  await button("Check upstreams now").click();
  await showsAsText(marked("drift"));

  // Had any of it got through, the policy would be next in its way.
  const written = await page.evaluate(() => {
    try {
      document.body.insertAdjacentHTML("beforeend", "<p>");
    } catch (error) {
      return error.message;
    }
  });
  expect(written).toContain("TrustedHTML");
  await expect.poll(() => ui.troubles).toEqual([expect.stringContaining("TrustedHTML")]);
  ui.troubles.length = 0;
});
