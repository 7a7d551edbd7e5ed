// The banner takes its facts from the broker's own messages, so these come from the code that words them.
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { createCapacity } from "../../src/broker/limits/capacity.ts";
import { classifyFailure, resultTooLarge } from "../../src/broker/result/failure.ts";
import { RefusalBanner } from "../../src/console/pages/playground/refusal.tsx";
import { expired, NOT_GRANTED, requestRequired, UNCHECKABLE } from "../../src/core/policy/refusals.ts";

const failure = (exchange, effect = "read") => classifyFailure(exchange, effect, { callTime: 1500 }).refusal;
const unsent = (code) => failure({ kind: "unsent", problem: { code } });
const capacity = createCapacity({ callsPerCaller: 1, callsPerBroker: 1 });
capacity.drain();

test.each([
  ["not available to you. An administrator can grant it.", NOT_GRANTED],
  ["expired at 1970-01-01T00:00:00.000Z. An", expired(0)],
  ["once that is approved.Ask for access", requestRequired("refunds", {})],
  ["could not be checked against this tool", UNCHECKABLE],
  ["not made. The broker is shutting down. Try", capacity.enter({ subject: "ana" })],
  ["not sent. The server could not be reached. Try", unsent("upstream_unreachable")],
  ["no effect. The server refused the connection. If", unsent("upstream_refused")],
  ["no effect. The server answered HTTP 401. If", failure({ kind: "http-error", status: 401 })],
  ["within 1.5 s (callTime). If the tool", failure({ kind: "lost", cause: "callTime" }, "write")],
  ["withheld. It has 2 MB. If", resultTooLarge("it has 2 MB", "read").refusal],
  ["The call did not complete.", { code: "from_a_newer_server", message: "Tell the user." }],
])("a person reads: %s", (expected, { code, message }) => {
  const markup = renderToStaticMarkup(createElement(RefusalBanner, { code, text: message, tool: "a__b" }));
  const said = markup.replace(/<.*?>/g, "");

  expect(said).toContain(expected);
  expect(said).not.toMatch(/the user|Do not re|You may try/i);
});
