// Requests as agents and operators make them, to whichever server is up.
import { Agent } from "undici";
import { BUDGETS } from "./config.ts";

/** Far beyond every time-out of the product's own, so a request that takes this long is stuck. */
const PATIENCE = 120_000;

export function createClients(trial, cluster) {
  const { history, now, until } = trial;
  const chance = trial.chanceOf("routing");
  const agent = new Agent({ headersTimeout: PATIENCE, bodyTimeout: PATIENCE });
  const anyOf = (servers) => until("a server listens", () => chance.pick(servers.filter(({ url }) => url)));

  const targets = new Map();

  /** The calls of one kind share these strings, since a long run keeps a million calls. */
  function targetsOf(connector, tool, prefix, holders) {
    const kind = `${connector} ${tool} ${prefix} ${holders}`;
    if (!targets.has(kind)) {
      const grant = `grant/${connector}-${holders}`;
      targets.set(kind, [grant, `connector/${connector}`, `tool/${connector}/${tool}`, `git/${prefix}`]);
    }
    return targets.get(kind);
  }

  /** Nothing if the connection failed. */
  async function send(origin, { token }, method, path, input) {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    try {
      const reply = await agent.request({ origin, method, path, headers, body: JSON.stringify(input) });
      const text = await reply.body.text();
      trial.searchForSecrets(`the reply to ${method} ${path}`, text);
      const body = JSON.parse(text);
      if (reply.statusCode === 500) history.surprises.push(`${method} ${path}: ${JSON.stringify(body)}`);
      return { status: reply.statusCode, body };
    } catch (error) {
      if (/_TIMEOUT$/.test(error.code)) history.surprises.push(`${method} ${path} was never answered.`);
      return undefined;
    }
  }

  /** Asks again until a server has answered for itself, and not for an outage. */
  async function operate(servers, holder, route, input) {
    const [method, path] = route.split(" ");
    const reply = await until(`${route} is answered`, async () => {
      const answer = await send((await anyOf(servers)).url, holder, method, `/api/v1${path}`, input);
      return answer?.status < 500 && answer;
    });
    return { ok: reply.status < 300, ...reply.body };
  }

  const clients = {
    inFlight: 0,
    anyBroker: () => anyOf(cluster.brokers),
    send,
    admin: (route, input) => operate(cluster.controllers, cluster.admin, route, input),
    as: (holder, route, input) => operate(cluster.brokers, holder, route, input),
    /** Sent once, and logged. `holder` has a token, what its access rests on, and the runs that it spends from. */
    async call(holder, { connector, tool, prefix, title = "A", broker = undefined }) {
      const { url } = broker ?? (await anyOf(cluster.brokers));
      const holders = holder.lineage.length > 0 ? "runs" : "keys";
      const call = {
        name: `${prefix}-${history.calls.length}`,
        needs: holder.needs.concat(targetsOf(connector, tool, prefix, holders)),
        lineage: holder.lineage,
        bystander: holder.bystander,
        broker: url,
        sentAt: now(),
      };
      history.calls.push(call);
      const params = {
        name: tool,
        arguments: { key: call.name, ...(tool === "create_issue" && { title }) },
      };
      clients.inFlight++;
      const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params };
      const reply = await send(url, holder, "POST", `/mcp/${connector}`, message);
      clients.inFlight--;
      call.answeredAt = now();

      const result = reply?.body.result;
      call.invocationId = result?._meta["toolgrant/receipt"]?.invocationId;
      call.code = result ? (result._meta["toolgrant/error"]?.code ?? "ok") : `HTTP ${reply?.status ?? "cut"}`;
      if (call.code === "ok" && result.content[0].text !== call.name)
        history.surprises.push(`${call.name} got the result of ${result.content[0].text}.`);
      return call.code;
    },
    list: (url, holder) => send(url, holder, "POST", "/mcp", { jsonrpc: "2.0", id: 1, method: "tools/list" }),
    /** The stream on which a client hears of changes. */
    listen(origin, { token }) {
      const headers = { authorization: `Bearer ${token}`, accept: "text/event-stream" };
      return agent.request({ origin, method: "GET", path: "/mcp", headers });
    },
    /** Nothing if it is refused, or if there is no parent. */
    async newRun(parent, role) {
      const input = { project: "checkout", repository: "api", role, stage: "implement" };
      const { ok, id, token } = parent ? await clients.as(parent, "POST /runs", input) : {};
      if (!ok) return undefined;
      history.budgets[id] = BUDGETS[role];
      const needs = [...parent.needs, `run/${id}`, `finished/${id}`];
      return { id, token, needs, lineage: [...parent.lineage, id] };
    },
    async newKey(subject, groups = ["payments"]) {
      const { id, token } = await clients.admin("POST /keys", { subject, groups });
      return { id, token, needs: [`subject/${subject}`, `key/${id}`], lineage: [] };
    },
    close: () => agent.destroy(),
  };
  return clients;
}
