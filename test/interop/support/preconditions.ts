import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const FOLDER = process.env.TOOLGRANT_INTEROP_DIR || fileURLToPath(new URL("../.installed", import.meta.url));

/** A path in the folder that install.sh fills. */
export const installed = (...path) => join(resolve(FOLDER), ...path);

/** Some of these programs call their makers, and some listen on every interface without a password. */
export function assertIsolated() {
  const interfaces = [...readFileSync("/proc/self/net/dev", "utf8").matchAll(/^ *(\S+):/gm)];
  const others = interfaces.map(([, name]) => name).filter((name) => name !== "lo");
  if (others.length > 0)
    throw new Error(
      `These tests run only where loopback is the one interface, and here there is also ${others.join(", ")}. Use \`npm run test:interop\`.`,
    );
}

/** Vitest's global set-up. Nothing is skipped for a missing program. */
export default function checkPreconditions() {
  assertIsolated();
  if (!existsSync(installed("stamp")))
    throw new Error(`The programs are not installed in ${installed()}. Run test/interop/install.sh.`);
}
