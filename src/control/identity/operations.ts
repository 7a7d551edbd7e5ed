import Type from "typebox";
import { Fault } from "../../core/fault.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import { parseDuration } from "../../core/text/duration.ts";
import { quoted } from "../../core/text/escape.ts";
import { closedObject, orNull } from "../../core/typebox.ts";
import { insertKey, markKeyRevoked, readKeys } from "../../io/postgres/tables/keys.ts";
import { lockoutTargets } from "../holds/enforce.ts";
import { defineOperation } from "../operations/define.ts";
import { duration, Principal, Reason, textLine } from "../operations/fields.ts";
import { NextCursor, PAGING, paginate } from "../operations/paging.ts";
import { hashToken, newApiKey } from "./tokens.ts";

const DAY = 86_400_000;
const MAX_KEY_LIFETIME = 3_650 * DAY;

const KeySchema = closedObject({
  id: Type.String(),
  subject: Type.String(),
  groups: Type.Array(Type.String()),
  admin: Type.Boolean(),
  state: Type.Enum(["active", "expired", "revoked"]),
  createdBy: Type.String(),
  createdAt: Type.String(),
  expiresAt: Type.String(),
  revokedAt: orNull(Type.String()),
});

const whoami = defineOperation({
  name: "whoami",
  summary: "Say whom the server takes you for.",
  who: "caller",
  route: "GET /whoami",
  input: closedObject({}),
  output: closedObject({
    subject: Type.String(),
    groups: Type.Array(Type.String()),
    admin: Type.Boolean(),
    keyId: orNull(Type.String({ description: "Your API key, or the one that started your run." })),
    holdTargets: Type.Array(Type.String(), { description: "A hold on any of these locks you out." }),
  }),
  async run({ actor }) {
    const { subject, groups, admin, keyId = null } = actor;
    return { subject, groups: [...groups], admin, keyId, holdTargets: lockoutTargets(actor) };
  },
});

const keyCreate = defineOperation({
  name: "key_create",
  summary: "Make an API key. Its token is shown once.",
  who: "admin",
  route: "POST /keys",
  input: closedObject({
    subject: Principal,
    groups: Type.Optional(Type.Array(Principal, { maxItems: 200 })),
    admin: Type.Optional(Type.Boolean()),
    ttl: Type.Optional(duration("Default 90d.")),
  }),
  output: closedObject({ ...KeySchema.properties, token: Type.String() }),
  async run({ actor, audited }, { subject, groups = [], admin = false, ttl = "90d" }) {
    if (subject.includes(":") || subject !== subject.trim()) {
      throw new Fault(
        "invalid_input",
        `${quoted(subject)} cannot be a key's subject.`,
        "Use a bare name such as ci-bot: names with a colon belong to identity providers.",
      );
    }
    const lifetime = parseDuration(ttl) ?? 0;
    if (lifetime <= 0 || lifetime > MAX_KEY_LIFETIME) {
      throw new Fault(
        "invalid_input",
        `A key cannot last ${ttl}.`,
        "Give a time above zero, up to 3650 days.",
      );
    }
    const { id, token } = newApiKey();
    const about = { id, subject, groups: [...new Set(groups)].sort(), admin, createdBy: actor.subject };
    const key = await audited(
      (tx) => insertKey(tx, { ...about, hash: hashToken(token), lifetime }),
      ({ expiresAt }) => ({ id, expiresAt }),
    );
    return { ...key, token };
  },
});

const keyList = defineOperation({
  name: "key_list",
  summary: "List the API keys, without their tokens.",
  who: "admin",
  route: "GET /keys",
  input: closedObject({
    search: Type.Optional(textLine(256, "A part of the id, the subject, a group or the maker's name.")),
    state: Type.Optional(KeySchema.properties.state),
    order: Type.Optional(
      Type.Enum(["oldest", "newest"], { description: "Which come first. Default oldest." }),
    ),
    ...PAGING,
  }),
  output: closedObject({
    keys: Type.Array(
      closedObject({
        ...KeySchema.properties,
        held: Type.Boolean({ description: "The key is active, but there is a hold on its subject." }),
      }),
    ),
    next: NextCursor,
  }),
  async run({ control }, { search = "", state, order, ...paging }) {
    const { holds } = await control.states.current();
    const wanted = search.toLowerCase();
    const found = (await readKeys(control.db)).filter(
      (key) =>
        (state === undefined || key.state === state) &&
        [key.id, key.subject, ...key.groups, key.createdBy].some((name) =>
          name.toLowerCase().includes(wanted),
        ),
    );
    const { page, next } = paginate(order === "newest" ? found.reverse() : found, paging);
    const keys = page.map((key) => ({
      ...key,
      held: key.state === "active" && holds.has(holdTarget.subject(key.subject)),
    }));
    return { keys, next };
  },
});

const keyRevoke = defineOperation({
  name: "key_revoke",
  summary: "End an API key at once, for good.",
  who: "admin",
  route: "POST /keys/{id}/revoke",
  input: closedObject({ id: textLine(200), reason: Type.Optional(Reason) }),
  output: KeySchema,
  run: ({ audited }, { id }) =>
    audited(async (tx) => {
      const key = await markKeyRevoked(tx, id);
      if (key) return key;
      throw new Fault("not_found", "No key has that id.", "`toolgrant key list` shows the ids.");
    }),
});

export const IDENTITY_OPERATIONS = [whoami, keyCreate, keyList, keyRevoke] as const;
