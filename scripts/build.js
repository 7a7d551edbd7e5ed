// `npm run build`: writes type declarations, the bundled command and SDK, and the console into `dist`.
import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, rmSync, writeFileSync } from "node:fs";
import { build, runnerImport } from "vite";

const QUIET = { configFile: false, logLevel: "warn" };
const LICENSES = { fileName: "licenses.md" };

rmSync("dist", { recursive: true, force: true });
const { status } = spawnSync("tsc --emitDeclarationOnly", { stdio: "inherit", shell: true });

// Loading modules one by one is most of a short command's time, and typebox alone has over 500.
// Every other dependency runs as it is installed, so that it can be audited and updated.
await build({
  ...QUIET,
  ssr: { noExternal: ["typebox"] },
  build: {
    ssr: true,
    outDir: "dist/src",
    emptyOutDir: false,
    target: "node20",
    license: LICENSES,
    rolldownOptions: {
      input: {
        main: "src/main.ts",
        "sdk/index": "src/sdk/index.ts",
        "agent/rounds/index": "src/agent/rounds/index.ts",
      },
      external: ["#routes"],
      output: { chunkFileNames: "chunks/[name]-[hash].js" },
    },
  },
});
cpSync("src/io/postgres/migrations", "dist/src/chunks/migrations", { recursive: true });
chmodSync("dist/src/main.js", 0o755);

// The SDK must not load the server's code, so it gets the operations' routes as a generated module.
const { OPERATIONS } = (await runnerImport("./src/control/operations/list.ts", QUIET)).module;
const routes = Object.fromEntries(OPERATIONS.map(({ name, route }) => [name, route]));
writeFileSync("dist/src/sdk/routes.js", `export const ROUTES = ${JSON.stringify(routes, null, 2)};\n`);

// Whatever the environment says, what ships is the production build of React.
process.env.NODE_ENV = "production";
await build({
  root: "src/console",
  ...QUIET,
  build: {
    outDir: "../../dist/console",
    emptyOutDir: true,
    // Inline no assets: the content security policy forbids `data:` URLs.
    assetsInlineLimit: 0,
    // A target that supports light-dark(), so that the build does not rewrite it.
    cssTarget: "chrome123",
    license: LICENSES,
    reportCompressedSize: false,
    // Libraries say "use client" for server rendering, which the console does not do.
    rolldownOptions: {
      onLog: (level, log, print) => log.code !== "MODULE_LEVEL_DIRECTIVE" && print(level, log),
    },
  },
});
process.exit(status ?? 1);
