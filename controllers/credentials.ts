import type { Control } from "../src/control/control.ts";
import { checkCredentials } from "../src/control/credentials/check.ts";
import type { Connector } from "../src/core/manifest/manifest.ts";
import type { Loop } from "./loop.ts";

interface CredentialsDeps {
  control: Control;
  configDir: string | undefined;
  afterPass(): void;
}

function readsVault({ settings }: Control, { spec: { auth } }: Connector): boolean {
  return (
    settings.vault !== undefined &&
    auth.type !== "none" &&
    auth.secret !== undefined &&
    "vault" in auth.secret
  );
}

/** Rereads each secret that is in a file or a variable, and stores it if it is new. */
export function credentialsLoop({ control, configDir, afterPass }: CredentialsDeps): Loop<"credentials"> {
  return {
    name: "credentials",
    async pass() {
      await checkCredentials(
        control,
        "controller",
        configDir,
        (connector) => !readsVault(control, connector),
      );
      afterPass();
    },
  };
}

/** The same for the secrets in Vault. They have a loop of their own, so that a slow Vault delays no other secret. */
export function vaultLoop({ control, configDir, afterPass }: CredentialsDeps): Loop<"vault"> {
  return {
    name: "vault",
    async pass() {
      if (control.settings.vault)
        await checkCredentials(control, "controller", configDir, (connector) =>
          readsVault(control, connector),
        );
      afterPass();
    },
  };
}
