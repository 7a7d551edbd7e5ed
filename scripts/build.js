import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, rmSync } from "node:fs";

const migrations = "src/io/postgres/migrations";

rmSync("dist", { recursive: true, force: true });
const { status } = spawnSync("tsc", { stdio: "inherit", shell: true });
cpSync(migrations, `dist/${migrations}`, { recursive: true });
chmodSync("dist/src/main.js", 0o755);
process.exit(status ?? 1);
