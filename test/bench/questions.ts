import { equal } from "node:assert/strict";
import { atMost, interleave, median, ms, ratioOf, timed } from "./figures.ts";

const ROUNDS = 25;
const PAGE = 50;

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

const listing = (filter, expected) => async (admin) =>
  equal((await admin.callsList(filter)).calls.length, expected, JSON.stringify(filter));

/** The requests that the console's overview makes. */
async function overview(admin) {
  const [{ hours }] = await Promise.all([
    admin.callsActivity({ hours: 24 }),
    admin.whoami(),
    admin.status(),
    admin.callsList({ outcome: "unresolved", limit: 51 }),
    admin.approvalsList({ state: "pending", limit: 51 }),
    admin.drift(),
    admin.holdsList({ limit: 51 }),
  ]);
  equal(hours.at(-1).completed + hours.at(-2).completed > 0, true, "The chart shows no calls.");
}

/** A filter that matches nothing is the hard case: without an index, it reads every receipt. */
const listings = () => ({
  "no filter": listing({}, PAGE),
  "--outcome completed": listing({ outcome: "completed" }, PAGE),
  "--outcome denied": listing({ outcome: "denied" }, PAGE),
  "--subject, busy": listing({ subject: "ana" }, PAGE),
  "--since 7d": listing({ since: daysAgo(7) }, PAGE),
  "--until 25d": listing({ until: daysAgo(25) }, PAGE),
  "--since, no match": listing({ since: daysAgo(0) }, 0),
  "--key, no match": listing({ key: "0123456789ab" }, 0),
  "--outcome failed, no match": listing({ outcome: "failed" }, 0),
  ...Object.fromEntries(
    ["subject", "run", "connector", "tool", "grant"].map((field) => [
      `--${field}, no match`,
      listing({ [field]: "idle" }, 0),
    ]),
  ),
});

/** Over the API, since the command's own start would hide the difference. */
export async function compareQuestions(small, large) {
  async function compare(name, ask) {
    const asking = { few: small.admin, many: large.admin };
    const { few, many } = await interleave(ROUNDS, asking, (admin) => timed(() => ask(admin)));
    const ratio = ratioOf(many, few);
    return { name, ratio, row: [name, ms(median(few)), ms(median(many)), ratio.value.toFixed(2)] };
  }
  const lists = [];
  for (const [name, ask] of Object.entries(listings())) lists.push(await compare(`calls list ${name}`, ask));
  const [worst] = lists.toSorted((a, b) => b.ratio.value - a.ratio.value);
  const others = [
    await compare("access", async (admin) => equal((await admin.access()).access.length, 19)),
    await compare("the console's first page", overview),
  ];
  return {
    table: [["", "1,000 receipts", "1,000,000", "ratio"], ...[...lists, ...others].map(({ row }) => row)],
    targets: [{ ...worst, name: "calls list, by its worst filter" }, ...others].map(({ name, ratio }) =>
      atMost(`1,000,000 receipts ÷ 1,000: ${name}`, ratio, 3),
    ),
  };
}
