import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "./folders.ts";

/** A certificate for 127.0.0.1 that nobody trusts until they are given its file. */
export function selfSigned() {
  const cwd = temporaryFolder();
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout key -out cert";
  const subject = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", `${request} ${subject}`.split(" "), { cwd, stdio: "pipe" });
  const certificateFile = join(cwd, "cert");
  return { key: readFileSync(join(cwd, "key")), cert: readFileSync(certificateFile), certificateFile };
}
