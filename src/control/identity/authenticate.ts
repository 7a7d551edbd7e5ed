// Only tests import this file. They should call `createAuthenticator(control, log)` in authenticator.ts.
import { createLog } from "../../io/log.ts";
import type { Control } from "../control.ts";
import { type Authenticator, createAuthenticator as create } from "./authenticator.ts";

export function createAuthenticator(control: Control): Authenticator {
  return create(control, createLog(control.settings.logLevel));
}
