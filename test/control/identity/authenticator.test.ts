import { expect, test } from "vitest";
import { createAuthenticator } from "../../../src/control/identity/authenticator.ts";
import { openConsoleSession } from "../../../src/control/identity/console-sessions.ts";
import { createLog } from "../../../src/io/log.ts";
import { createWorld } from "../../support/world.ts";

async function authenticating() {
  const world = await createWorld();
  const { control } = (await world.client()).local;
  const lines = [];
  const authenticator = createAuthenticator(
    control,
    createLog("warn", { write: (line) => lines.push(line) }),
  );
  return { world, control, authenticator, lines };
}

test("a session's cookie is no bearer token, and a key is no cookie", async () => {
  const { world, control, authenticator, lines } = await authenticating();
  const { token } = await world.admin("key_create", { subject: "ana" });
  const cookie = await openConsoleSession(control, await authenticator.identify(token));

  expect(await authenticator.identifyCookie(cookie)).toMatchObject({ subject: "ana" });
  expect(await authenticator.identify(cookie)).toBeUndefined();
  expect(await authenticator.identifyCookie(token)).toBeUndefined();

  expect(await authenticator.identify("hello")).toBeUndefined();
  expect(lines.join("")).toContain("A token was refused");
});

test("actors that are confirmed together each get their own answer", async () => {
  const { world, authenticator } = await authenticating();
  const keys = [];
  for (const subject of ["ana", "ben", "cy"]) keys.push(await world.admin("key_create", { subject }));
  const [ana, ben, cy] = await Promise.all(keys.map(({ token }) => authenticator.identify(token)));
  await world.admin("key_revoke", { id: ben.keyId });

  const actors = [ana, ben, { subject: "local:root" }, { ...cy, run: { id: "0123456789abcdef" } }, cy];
  expect(await Promise.all(actors.map(authenticator.confirm))).toEqual([true, false, true, false, true]);
  expect(await authenticator.identify(keys[1].token)).toBeUndefined();
});
