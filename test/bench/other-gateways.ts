// LiteLLM's MCP gateway and FastMCP's proxy. They are looked for in the Python that TOOLGRANT_BENCH_PYTHON names, or
// else in the python3 on PATH. To install them:
//
//   micromamba create -y --override-channels -c conda-forge -p DIR python=3.12 litellm fastmcp fastapi uvicorn \
//     uvloop httptools orjson apscheduler backoff cryptography pyjwt python-multipart pyyaml boto3
//   TOOLGRANT_BENCH_PYTHON=DIR/bin/python npm run bench -- gateways
import { spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { reservePort } from "../support/ports.ts";

const PYTHON = process.env.TOOLGRANT_BENCH_PYTHON ?? "python3";
const READINESS_POLL = 100;

/** Nothing if the package is not installed. */
function versionOf(name) {
  const code = `from importlib.metadata import version; print(version("${name}"))`;
  return spawnSync(PYTHON, ["-c", code], { encoding: "utf8" }).stdout?.trim() || undefined;
}

/** Runs Python in a new folder with these files, and waits until it answers on the port that `argsFor` is given. */
async function startPython(rig, argsFor, env, files = {}) {
  const { port } = rig.kept(await reservePort(), ({ release }) => release());
  const cwd = rig.folder(files);
  const options = {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, ...env },
    stdio: ["ignore", "ignore", "pipe"],
  };
  const child = spawn(PYTHON, argsFor(port), options);
  const exited = once(child, "exit");
  rig.kept(child, () => child.kill("SIGKILL") && exited);
  let said = "";
  child.stderr.on("data", (chunk) => {
    said = (said + chunk).slice(-4_000);
  });
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(url, { method: "HEAD" }).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error(`A gateway did not start:\n${said}`);
    await pause(READINESS_POLL);
  }
  return { child, url };
}

/** conda-forge has no fastapi_sso. LiteLLM imports it at its start, but uses it only to sign in to its UI. */
const SSO_STAND_INS = {
  "fastapi_sso/sso/base.py": "class OpenID: pass\nclass DiscoveryDocument: pass\n",
  "fastapi_sso/sso/microsoft.py": "class MicrosoftSSO: pass\n",
};

async function startLiteLlm(rig, upstream) {
  const token = `sk-${randomBytes(20).toString("hex")}`;
  const config = {
    mcp_servers: { tracker: { url: upstream, transport: "http" } },
    general_settings: { master_key: token },
    litellm_settings: { telemetry: false },
  };
  const env = {
    LITELLM_MODE: "PRODUCTION",
    LITELLM_LOG: "ERROR",
    // It would otherwise download each of these.
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True",
    LITELLM_LOCAL_BLOG_POSTS: "True",
    LITELLM_LOCAL_POLICY_TEMPLATES: "True",
  };
  const flags =
    "--config config.yaml --host 127.0.0.1 --num_workers 1 --telemetry False --log_config log.json";
  const args = (port) => ["-c", "import litellm; litellm.run_server()", ...flags.split(" "), "--port", port];
  const log = {
    version: 1,
    disable_existing_loggers: false,
    loggers: { "uvicorn.access": { level: "ERROR" } },
  };
  const files = { "config.yaml": stringify(config), "log.json": JSON.stringify(log), ...SSO_STAND_INS };
  return { server: await startPython(rig, args, env, files), path: "/mcp/", token };
}

async function startFastMcp(rig, upstream, ...mode) {
  const script = fileURLToPath(new URL("fastmcp_proxy.py", import.meta.url));
  const env = { FASTMCP_LOG_LEVEL: "ERROR", FASTMCP_CHECK_FOR_UPDATES: "off" };
  const server = await startPython(rig, (port) => [script, upstream, port, ...mode], env);
  return { server, path: "/mcp", token: "unused" };
}

const GATEWAYS = {
  LiteLLM: {
    library: "litellm",
    start: startLiteLlm,
    setUp: "one worker, production mode, a master key, no database and so no spend logs; it logs only errors",
  },
  FastMCP: {
    library: "fastmcp",
    start: startFastMcp,
    setUp:
      "create_proxy(URL), which opens upstream sessions for each request; no authentication; it logs only errors",
  },
  "FastMCP, shared session": {
    library: "fastmcp",
    start: (rig, upstream) => startFastMcp(rig, upstream, "shared"),
    setUp: "the same with a connected client, so that all callers share one upstream session",
  },
};

/** Starts those that are installed in front of the upstream's URL. `notes` says how, and which were left out. */
export async function startOtherGateways(rig, upstream) {
  const gateways = {};
  const notes = [];
  for (const [name, { library, start, setUp }] of Object.entries(GATEWAYS)) {
    const version = versionOf(library);
    if (version) gateways[name] = await start(rig, upstream);
    notes.push(
      version
        ? `${name} (${version}): ${setUp}.`
        : `${name} was left out: ${PYTHON} has no ${library}. See test/bench/other-gateways.ts.`,
    );
  }
  return { gateways, notes };
}
