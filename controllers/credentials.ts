import type { Control } from "../src/control/control.ts";
import { checkCredentials } from "../src/control/credentials/check.ts";
import type { Loop } from "./loop.ts";

interface CredentialsDeps {
  control: Control;
  configDir: string | undefined;
  afterPass(): void;
}

export function credentialsLoop({ control, configDir, afterPass }: CredentialsDeps): Loop {
  return {
    name: "credentials",
    every: 5_000,
    async pass() {
      await checkCredentials(control, "controller", configDir);
      afterPass();
    },
  };
}
