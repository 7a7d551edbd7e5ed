import type { Context, Hono } from "hono";
import Type, { type Static, type TObject } from "typebox";
import type { Control } from "../../control/control.ts";
import type { Actor } from "../../control/identity/actor.ts";
import {
  closeSession,
  openSession,
  type SignIn,
  sessionActor,
  signedInPerson,
} from "../../control/identity/sessions.ts";
import { isToken } from "../../control/identity/tokens.ts";
import { checkedInput } from "../../control/operations/input.ts";
import { Fault } from "../../core/fault.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import { closedObject } from "../../core/shape.ts";
import type { RelyingParty } from "../../io/oidc/sign-in.ts";
import type { Gate } from "../bearer.ts";
import { type ApiDeps, apiRoutes, type Env } from "../deps.ts";
import { BASE } from "../rest/endpoints.ts";
import { readJson } from "../rest/input.ts";
import { attemptCookie, sessionCookie } from "./cookies.ts";
import { pageOrigin, refuseForeign } from "./csrf.ts";

const text = Type.String({ maxLength: 300 });
const WithKey = closedObject({ key: text });
const Start = closedObject({ issuer: text });
const Finish = closedObject({ query: Type.String({ pattern: "^\\?", maxLength: 16_384 }) });
const Pending = closedObject({ issuer: text, redirectUri: text, state: text, nonce: text, verifier: text });

/** A token, if the request has one. Otherwise the console's session. */
export function identifyWithSession(control: Control, gate: Gate): ApiDeps["identify"] {
  return async (c) => {
    const authorization = c.req.header("authorization");
    const cookie = sessionCookie.read(c);
    // A proxy in front may have the browser send a password of its own.
    if (cookie === undefined || /^Bearer /i.test(authorization ?? ""))
      return gate.bearer(authorization, BASE);
    refuseForeign(c, control.settings.publicUrl);
    return gate.admit(await sessionActor(control, cookie));
  };
}

async function bodyOf<Schema extends TObject>(schema: Schema, c: Context<Env>): Promise<Static<Schema>> {
  return checkedInput(schema, await readJson(c.env));
}

/** The cookie is the browser's own to change, which can only spoil its own sign-in. */
function pendingOf(c: Context): Static<typeof Pending> {
  try {
    return checkedInput(Pending, JSON.parse(attemptCookie.read(c) ?? ""));
  } catch {
    throw new Fault("sign_in_failed", "This sign-in has expired, or began in another browser.", "Try again.");
  }
}

export function signInRoutes({ control, log }: ApiDeps, gate: Gate): Hono<Env> {
  const { settings, states } = control;
  let party: Promise<RelyingParty> | undefined;
  function oidc(): Promise<RelyingParty> {
    party ??= import("../../io/oidc/sign-in.ts").then(({ relyingParty }) =>
      relyingParty(control.fetch, settings.allowHttp),
    );
    return party;
  }

  async function clients(): Promise<{ name: string; url: string; clientId: string; scopes?: string[] }[]> {
    const { policy, holds } = await states.current();
    return [...policy.issuers].flatMap(([name, { spec }]) =>
      spec.clientId && !holds.has(holdTarget.issuer(name)) ? { ...spec, name, clientId: spec.clientId } : [],
    );
  }

  async function clientOf(issuer: string): Promise<Awaited<ReturnType<typeof clients>>[number]> {
    const client = (await clients()).find(({ name }) => name === issuer);
    if (client) return client;
    throw new Fault("not_found", "That Issuer does not sign people in.", "It needs a clientId, and no hold.");
  }

  async function leave(c: Context): Promise<void> {
    const cookie = sessionCookie.read(c);
    if (cookie !== undefined) await closeSession(control, cookie);
    sessionCookie.clear(c);
  }

  async function enter(c: Context, actor: Actor, signIn?: SignIn): Promise<Response> {
    await leave(c);
    sessionCookie.write(c, await openSession(control, actor, signIn));
    return c.json({});
  }

  const routes = apiRoutes(log);
  routes.use("/auth/*", async (c, next) => {
    refuseForeign(c, settings.publicUrl);
    c.header("cache-control", "no-store");
    await next();
  });
  routes.get("/auth/issuers", async (c) => c.json({ issuers: (await clients()).map(({ name }) => name) }));
  routes.post("/auth/key", async (c) => {
    const key = (await bodyOf(WithKey, c)).key.trim();
    if (isToken(key)) return enter(c, await gate.bearer(`Bearer ${key}`, BASE));
    throw new Fault("unauthorized", "That is not an API key.", "A key starts with tg_.");
  });
  routes.post("/auth/start", async (c) => {
    const { issuer } = await bodyOf(Start, c);
    // The provider takes only a redirect address that was registered with it.
    const { url, attempt } = await (await oidc()).begin(await clientOf(issuer), `${pageOrigin(c)}/signed-in`);
    attemptCookie.write(c, JSON.stringify({ issuer, ...attempt }));
    return c.json({ url });
  });
  routes.post("/auth/finish", async (c) => {
    const { query } = await bodyOf(Finish, c);
    const { issuer, ...attempt } = pendingOf(c);
    const client = await clientOf(issuer);
    const claims = await (await oidc()).finish(client, attempt, query);
    const signIn = { issuer, clientId: client.clientId, claims };
    attemptCookie.clear(c);
    return enter(c, await gate.admit(await signedInPerson(control, signIn)), signIn);
  });
  routes.post("/auth/sign-out", async (c) => {
    await leave(c);
    return c.json({});
  });
  return routes;
}
