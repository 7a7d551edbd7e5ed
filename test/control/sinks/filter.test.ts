import { expect, test } from "vitest";
import { recordFilter } from "../../../src/control/sinks/filter.ts";

const RECORDS = {
  refusedRefund: { type: "call.finished", call: { connector: "billing", outcome: "denied" } },
  refund: { type: "call.finished", call: { connector: "billing", outcome: "completed" } },
  unknownTool: { type: "call.finished", call: { connector: null, outcome: "denied" } },
  askedOfLeads: {
    type: "approval.requested",
    approval: { connector: "billing", by: [["finance"], ["leads", "ana"]] },
  },
  askedOfOps: { type: "approval.requested", approval: { connector: "tracker", by: [["ops"]] } },
  quarantine: { type: "tool.quarantined", tool: { connector: "tracker" } },
  outage: { type: "connector.unreachable", connector: { name: "tracker" } },
  proposal: { type: "proposal.opened", proposal: { connector: null } },
  heldTool: { type: "hold.placed", hold: { target: "tool/tracker/get_issue" } },
  heldBilling: { type: "hold.placed", hold: { target: "connector/billing" } },
  heldPerson: { type: "hold.ended", hold: { target: "subject/eve" } },
  stall: { type: "sync.stalled", sync: {} },
};

function dropped(where, events = ["*"]) {
  const passes = recordFilter({ spec: { events, where } });
  return Object.keys(RECORDS).filter((name) => !passes(RECORDS[name]));
}

test("each where field filters only the records that have it", () => {
  expect(dropped({})).toEqual([]);
  expect(dropped({ outcomes: ["denied"] })).toEqual(["refund"]);
  expect(dropped({ approvers: ["leads"] })).toEqual(["askedOfOps"]);
  expect(dropped({ connectors: ["billing"] })).toEqual([
    "unknownTool",
    "askedOfOps",
    "quarantine",
    "outage",
    "heldTool",
  ]);
  expect(dropped({ connectors: ["billing", "tracker"], outcomes: ["denied"] })).toEqual([
    "refund",
    "unknownTool",
  ]);
});

test("events takes whole types, and all that share a first word", () => {
  const events = ["call.*", "approval.*", "tool.*", "connector.*", "hold.placed"];
  expect(dropped({}, events)).toEqual(["proposal", "heldPerson", "stall"]);
});
