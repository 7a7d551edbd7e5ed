// Stand-ins for the APIs of GitHub and GitLab, over a real repository. They follow those services' documentation, and
// the errors that their users report.
import { createServer } from "node:http";
import { basename, dirname } from "node:path";
import { text } from "node:stream/consumers";
import { listening } from "./git-hosts.ts";

const [OWN, FORK] = [1, 2];

const invalid = (message) => [422, { message: "Validation Failed", errors: [{ code: "custom", message }] }];

const invalidStatus = (reason) => [
  422,
  { message: "Validation Failed", errors: `Validation failed: ${reason}` },
];

const GITHUB = {
  root: (name) => `/api/v3/repos/${name}`,
  pulls: "/pulls",
  edit: "PATCH",
  statuses: /^\/commits\/(\w+)\/statuses$/,
  pageSize: 30,
  unauthorized: [401, { message: "Bad credentials" }],
  forbidden: [403, { message: "Resource not accessible by personal access token" }],
  isListed: (pull, query) =>
    (query.state ?? "open") === (pull.state === "open" ? "open" : "closed") &&
    (query.base ?? pull.base) === pull.base,
  read: ({ head, base, title, body, state }) => ({ branch: head, base, title, body, state }),
  show: ({ number, url, title, body, branch, base, from }) => ({
    id: number + 9_000,
    number,
    html_url: url,
    title,
    body: body || null,
    head: { ref: branch, repo: from === null ? null : { id: from } },
    base: { ref: base, repo: { id: OWN } },
  }),
  duplicate: ({ branch }) => invalid(`A pull request already exists for acme:${branch}.`),
  noBranch: [
    422,
    { message: "Validation Failed", errors: [{ resource: "PullRequest", field: "head", code: "invalid" }] },
  ],
  checkPull({ title = "", body = "" }) {
    if ([...title].length > 256) return invalid("title is too long (maximum is 256 characters)");
    return [...body].length > 65_536 && invalid("body is too long (maximum is 65536 characters)");
  },
  showStatus: ({ id, state, context, description }) => ({ id, state, context, description }),
  checkStatus({ state, description = "" }, earlier) {
    if (!["error", "failure", "pending", "success"].includes(state))
      return invalidStatus("State is not included in the list");
    if (description.length > 140) return invalidStatus("Description is too long (maximum is 140 characters)");
    if (/[\u{10000}-\u{10ffff}]/u.test(description))
      return invalidStatus("Description doesn't accept 4-byte Unicode");
    return (
      earlier.length >= 1_000 &&
      invalidStatus("This SHA and context has reached the maximum number of statuses.")
    );
  },
  limited: (seconds) => [
    403,
    { message: "API rate limit exceeded for installation ID 1." },
    { "x-ratelimit-remaining": "0", "x-ratelimit-reset": Math.ceil(Date.now() / 1000) + seconds },
  ],
};

const GITLAB = {
  root: (name) => `/api/v4/projects/${name.replace("/", "%2F")}`,
  pulls: "/merge_requests",
  edit: "PUT",
  statuses: /^\/repository\/commits\/(\w+)\/statuses$/,
  pageSize: 20,
  unauthorized: [401, { message: "401 Unauthorized" }],
  forbidden: [
    403,
    { error: "insufficient_scope", error_description: "The request requires higher privileges." },
  ],
  isListed: (pull, query) =>
    [undefined, "all", pull.state.replace("open", "opened")].includes(query.state) &&
    (query.target_branch ?? pull.base) === pull.base,
  read: ({ source_branch, target_branch, title, description, state_event }) => ({
    branch: source_branch,
    base: target_branch,
    title,
    body: description?.trim(),
    state: state_event === "close" ? "closed" : undefined,
  }),
  show: ({ number, url, title, body, branch, base, from }) => ({
    id: number + 9_000,
    iid: number,
    web_url: url,
    title,
    description: body,
    source_branch: branch,
    target_branch: base,
    source_project_id: from,
    target_project_id: OWN,
  }),
  duplicate: ({ number }) => [
    409,
    { message: [`Another open merge request already exists for this source branch: !${number}`] },
  ],
  // It may also say so for some seconds after the branch was pushed.
  noBranch: [400, { message: { source_branch: ["does not exist"] } }],
  checkPull({ title = "", body = "" }) {
    if (title.length > 255) return [400, { message: { title: ["is too long (maximum is 255 characters)"] } }];
    return Buffer.byteLength(body) > 2 ** 20 && [400, { message: { description: ["is too long"] } }];
  },
  showStatus: ({ id, state, context, description }) => ({ id, status: state, name: context, description }),
  checkStatus({ state, description = "" }, [latest]) {
    if (!["pending", "running", "success", "failed", "canceled"].includes(state))
      return [400, { error: "state does not have a valid value" }];
    if (description.length > 255) return [400, { message: { description: ["is too long"] } }];
    const repeats = latest?.state === state && ["pending", "running"].includes(state);
    return repeats && [400, { message: `Cannot transition status via :enqueue from :${state}` }];
  },
  limited: (seconds) => [429, "Retry later\n", { "retry-after": seconds, "ratelimit-remaining": "0" }],
};

/**
 * `pulls` and `statuses` are its state, which a test may change as a person would. `requests` has all that it was sent.
 * `intercept(request)` may return `[status, body, headers]`, or a promise, to answer in its place. The links to further
 * pages have the origin `linkOrigin`, as behind a proxy.
 */
export async function startForge(kind, repository) {
  const api = { github: GITHUB, gitlab: GITLAB }[kind];
  const name = `${basename(dirname(repository.url))}/${basename(repository.url, ".git")}`;
  const forge = {
    url: "",
    linkOrigin: "",
    token: "first-forge-token",
    mayWrite: true,
    pulls: [],
    statuses: [],
    requests: [],
    intercept: (_request) => undefined,
    limited: api.limited,
    noBranch: api.noBranch,
    addPull({ fork = false, ...fields }) {
      const number = forge.pulls.length + 1;
      const defaults = { base: "main", title: "Other", body: "", state: "open", from: fork ? FORK : OWN };
      const pull = { number, url: `${forge.url}/${name}/pull/${number}`, ...defaults, ...fields };
      forge.pulls.push(pull);
      return pull;
    },
    /** Oldest first. */
    statusesOf: (commit) => forge.statuses.filter(({ sha }) => sha === commit),
  };

  function page(items, { path, query }) {
    const [number, size] = [Number(query.page ?? 1), Math.min(query.per_page ?? api.pageSize, 100)];
    const next = `${forge.linkOrigin}${path}?${new URLSearchParams({ ...query, page: number + 1 })}`;
    const headers = items.length > number * size ? { link: `<${next}>; rel="next"` } : {};
    return [200, items.slice((number - 1) * size, number * size), headers];
  }

  const given = (body) => Object.fromEntries(Object.entries(api.read(body)).filter(([, value]) => value));

  function open(fields) {
    if (!(fields.branch in repository.branches())) return api.noBranch;
    const same = forge.pulls.find(
      ({ branch, base, state, from }) =>
        branch === fields.branch && base === fields.base && state === "open" && from === OWN,
    );
    return same ? api.duplicate(same) : api.checkPull(fields) || [201, api.show(forge.addPull(fields))];
  }

  function addStatus(sha, status) {
    const earlier = forge.statusesOf(sha).filter(({ context }) => context === status.context);
    const refusal = api.checkStatus(status, earlier.reverse());
    if (refusal) return refusal;
    forge.statuses.push({ id: forge.statuses.length + 1, sha, ...status });
    return [201, api.showStatus(forge.statuses.at(-1))];
  }

  function answer(request) {
    const { method, query, body, headers } = request;
    if (headers.authorization !== `Bearer ${forge.token}`) return api.unauthorized;
    if (method !== "GET" && !forge.mayWrite) return api.forbidden;
    const path = request.path.replace(api.root(name), "");
    const edited = forge.pulls.find(({ number }) => path === `${api.pulls}/${number}`);
    const [, listedSha] = api.statuses.exec(path) ?? [];
    const [, postedSha] = /^\/statuses\/(\w+)$/.exec(path) ?? [];

    if (method === "GET" && path === api.pulls)
      return page(
        forge.pulls
          .filter((pull) => api.isListed(pull, query))
          .reverse()
          .map(api.show),
        request,
      );
    if (method === "POST" && path === api.pulls) return open(given(body));
    if (method === api.edit && edited)
      return api.checkPull(given(body)) || [200, api.show(Object.assign(edited, given(body)))];
    if (method === "GET" && listedSha)
      return page(forge.statusesOf(listedSha).reverse().map(api.showStatus), request);
    if (method === "POST" && postedSha) return addStatus(postedSha, body);
    return [404, { message: "Not Found" }];
  }

  const server = createServer(async (incoming, response) => {
    const { pathname: path, searchParams } = new URL(incoming.url, forge.url);
    const sent = await text(incoming).catch(() => "");
    const { method, headers } = incoming;
    const request = {
      method,
      path,
      headers,
      query: Object.fromEntries(searchParams),
      body: JSON.parse(sent || "{}"),
    };
    forge.requests.push(request);
    const [status, body, more] = (await forge.intercept(request, () => answer(request))) ?? answer(request);
    response.writeHead(status, more).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  forge.url = `http://127.0.0.1:${(await listening(server)).port}`;
  forge.linkOrigin = forge.url;
  return forge;
}
