// A Grant that is given on request, and the people who ask for it and decide.
import { grant } from "./manifests.ts";
import { dispatching } from "./runs.ts";

export const ON_REQUEST = { by: ["leads"], for: "8h" };

/** Payments may ask for `create_issue`. */
export function onRequestGrant(name = "writes", spec = {}) {
  return grant(name, { tools: ["create_issue"], onRequest: ON_REQUEST, ...spec });
}

/** As `dispatching`, where lee, of leads, decides. */
export async function requesting({ grants = [onRequestGrant()], ...options } = {}) {
  const scene = await dispatching({ grants, ...options });
  const { world, ana, as, key, call } = scene;
  const lee = await key("lee", "leads");
  let serial = 0;
  const ask = (input = {}, by = ana) =>
    as(by, "approvals_request", { grant: "writes", reason: "INC-7", ...input });
  return {
    ...scene,
    lee,
    ask,
    /** Asks, and has lee approve. */
    obtain: async (input, by) => as(lee, "approvals_approve", { id: (await ask(input, by)).id }),
    show: async ({ id }) => (await world.admin("approvals_list", { id })).approvals[0],
    write: (by = ana, args = {}) => call(by, "create_issue", { title: `${serial++}`, ...args }),
  };
}
