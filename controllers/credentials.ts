import type { Control } from "../src/control/control.ts";
import { checkCredentials } from "../src/control/credentials/check.ts";
import type { Loop } from "./loop.ts";

interface CredentialsDeps {
  control: Control;
  configDir: string | undefined;
  afterPass(): void;
}

/** Rereads each Connector's secret, and stores it if it is new. */
export function credentialsLoop({ control, configDir, afterPass }: CredentialsDeps): Loop<"credentials"> {
  return {
    name: "credentials",
    async pass() {
      await checkCredentials(control, "controller", configDir);
      afterPass();
    },
  };
}
