import type { ReactNode } from "react";
import { holdTarget } from "../../core/policy/holds.ts";
import { useQueryString } from "../data/address.ts";
import { api } from "../data/api.ts";
import { useOperation } from "../data/queries.ts";
import { Badge } from "../parts/badge.tsx";
import { Copy } from "../parts/copy.tsx";
import { Action } from "../parts/dialog.tsx";
import { Check, Field, listOf, ReasonField, type Values } from "../parts/fields.tsx";
import { CallsLink } from "../parts/links.tsx";
import { Page } from "../parts/page.tsx";
import { Empty, Loaded, Notice } from "../parts/states.tsx";
import { PAGE_SIZE, Pager, Table } from "../parts/table.tsx";
import { Block } from "../parts/text.tsx";
import { Ago } from "../parts/time.tsx";

async function create({ subject = "", groups, ttl, admin }: Values): Promise<ReactNode> {
  const { token } = await api.keyCreate({ subject, groups: listOf(groups), ttl, admin: Boolean(admin) });
  return (
    <>
      <Notice tone="warn">
        <p>Copy the key now. It is not shown again.</p>
        <Copy text={token} />
      </Notice>
      <Block value={token} />
    </>
  );
}

function Revoke({ id, subject }: { id: string; subject: string }): ReactNode {
  return (
    <Action
      label="Revoke"
      look="small"
      danger
      title={`Revoke the key ${id} of ${subject}`}
      confirm="Revoke for good"
      run={({ reason }) => api.keyRevoke({ id, reason }).then(() => `The key ${id} is revoked.`)}
    >
      <p>Its runs and its console sessions end with it. This cannot be undone.</p>
      <ReasonField optional />
    </Action>
  );
}

export function Keys(): ReactNode {
  const [{ cursor }] = useQueryString();
  const keys = useOperation("key_list", { cursor, limit: PAGE_SIZE }, { keep: true });
  const held = new Set(useOperation("holds_list", {}).data?.holds.map(({ target }) => target));
  const add = (
    <Action label="Create a key" look="primary" title="Create a key" confirm="Create" run={create}>
      <Field label="Subject" name="subject" required placeholder="ci-bot" />
      <Field label="Groups" name="groups" hint="Separated by commas." />
      <Field label="Lifetime" name="ttl" defaultValue="90d" />
      <Check label="Administrator" name="admin" />
    </Action>
  );
  return (
    <Page
      title="Keys"
      about="A key says who a caller is. What it may call is up to the Grants."
      actions={add}
    >
      <Loaded query={keys}>
        {({ keys: rows, next }) => (
          <>
            <Table
              label="Keys"
              rows={rows}
              id={({ id }) => id}
              empty={<Empty title="No keys yet." />}
              columns={{
                Subject: ({ subject, admin }) => (
                  <span className="row">
                    <CallsLink filter={{ subject }}>{subject}</CallsLink>
                    {admin && <Badge>admin</Badge>}
                  </span>
                ),
                Groups: ({ groups }) => groups.join(", "),
                Id: ({ id }) => (
                  <code>
                    <CallsLink filter={{ key: id }}>{id}</CallsLink>
                  </code>
                ),
                State: ({ state, subject }) => (
                  <Badge>
                    {state === "active" && held.has(holdTarget.subject(subject)) ? "held" : state}
                  </Badge>
                ),
                "Made by": ({ createdBy }) => createdBy,
                Ends: ({ expiresAt, revokedAt }) => <Ago at={revokedAt ?? expiresAt} />,
                Actions: ({ id, subject, state }) =>
                  state === "active" && <Revoke id={id} subject={subject} />,
              }}
            />
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
