import { expect, test } from "vitest";
import { temporaryFolder } from "../support/folders.ts";
import { startInProcess, toolgrant } from "../support/in-process.ts";
import { onRequestGrant } from "../support/requests.ts";
import { startCompany } from "../support/sign-in.ts";
import { withBrowser } from "../support/terminal.ts";

const CALL = ["call", "tracker", "create_issue", '{"key":"PAY-1","title":"Refund"}'];

test("a developer who has signed in asks for access, and an approver with a key starts and ends it", async () => {
  const company = await startCompany();
  const { url, world } = company;
  const to = { groups: ["corp:payments"] };
  await world.apply(onRequestGrant("writes", { to, arguments: { key: { glob: ["PAY-*"] } } }));
  const laptop = (settings = {}) => {
    const place = { cwd: temporaryFolder(), env: { TOOLGRANT_HOME: temporaryFolder(), ...settings } };
    return Object.assign((...args) => toolgrant(args, place), { place });
  };
  const ana = laptop();
  await withBrowser(startInProcess(["signin", url], ana.place), async (address) =>
    fetch(await company.allow(address, "ana")),
  );
  const { token } = await world.admin("key_create", { subject: "lee", groups: ["leads"] });
  const lee = laptop({ TOOLGRANT_URL: url, TOOLGRANT_TOKEN: token });

  const refused = await ana(...CALL);
  expect(refused.stdout).toContain(`${url}/request/writes`);
  expect(refused.stderr).toContain("toolgrant request writes --reason TEXT");
  expect((await ana("request")).stdout).toMatch(/writes +tracker.create_issue +8h +leads +-/);
  expect((await lee("request")).stdout).toContain("No Grant lets you ask");
  for (const [args, advice] of [
    [["--reason", "x"], "You may ask for writes."],
    [["write", "--reason", "x"], 'Did you mean "writes"?'],
    [["writes", "--reason", " "], "Add --reason"],
    [["writes", "--reason", "x", "--for", "9h"], "up to 8h"],
    [["writes", "--reason", "x", "--for", "2"], "2h"],
  ])
    expect(await ana("request", ...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(advice) });

  const asked = await ana("request", "writes", "--for", "2h", "--reason", "PAY-1 is stuck\u2028");
  const [id] = asked.stdout.split(" ");
  expect(asked.stdout).toContain(`${id}  pending  access by writes, for 2h`);
  expect(asked.stderr).toContain(`leads can approve it at ${url}/approvals/${id}`);
  expect((await ana("request", "writes", "--reason", "Again")).stderr).toContain("already waiting");
  expect((await ana("request", "writes", "--reason", "Again", "--json")).json).toMatchObject({ id });

  expect(await lee("approvals", "list")).toMatchObject({
    stdout: "No call is waiting for approval.\n",
    stderr: "1 request for access is waiting: toolgrant approvals list --kind access\n",
  });
  const { stdout: listed } = await lee("approvals", "list", "--kind", "access");
  expect(listed).toMatch(/caller +corp:ana\n +reason +PAY-1 is stuck\\u\{2028\}\n/);
  expect(listed).toMatch(/tracker.create_issue \(write\) .*PAY-\*/);
  expect((await lee("approvals", "approve", id)).stderr).toContain("The access lasts until");
  expect((await lee("approvals", "list")).stderr).toBe("");

  expect((await ana(...CALL)).code).toBe(0);
  expect((await ana("request")).stdout).toMatch(/leads +until 20/);
  const { invocationId } = (await world.receipts()).at(-1);
  expect((await world.run("calls", "show", invocationId)).stderr).toContain("lee approved access by writes");
  const explain = async () => (await world.run("explain", invocationId)).stdout;
  expect(await explain()).toMatch(/^Allowed.*until 20.* which "lee" approved/s);

  const ended = await lee("approvals", "reject", id, "--reason", "Done");
  expect(ended.stdout).toMatch(/approved by +lee\n +ended by +lee\n +because +Done/);
  expect((await ana(...CALL)).code).toBe(1);
  expect(await explain()).toMatch(/^Refused \(request_required\)/);
});
