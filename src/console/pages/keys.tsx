import type { ReactNode } from "react";
import { holdTarget } from "../../core/policy/holds.ts";
import { Badge } from "../components/badge.tsx";
import { CopyButton } from "../components/copy-button.tsx";
import { ActionButton } from "../components/dialog.tsx";
import { CheckField, type FormValues, parseList, ReasonField, TextField } from "../components/fields.tsx";
import { CallsLink } from "../components/links.tsx";
import { Page } from "../components/page.tsx";
import { Banner, EmptyState, QueryView } from "../components/states.tsx";
import { PAGE_SIZE, Pager, Table } from "../components/table.tsx";
import { CodeBlock } from "../components/text.tsx";
import { RelativeTime } from "../components/time.tsx";
import { api } from "../data/api.ts";
import { useOperation } from "../data/queries.ts";
import { useQueryString } from "../data/query-string.ts";

async function submitNewKey({ subject = "", groups, ttl, admin }: FormValues): Promise<ReactNode> {
  const { token } = await api.keyCreate({ subject, groups: parseList(groups), ttl, admin: Boolean(admin) });
  return (
    <>
      <Banner tone="warn">
        <p>Copy the key now. It is not shown again.</p>
        <CopyButton text={token} />
      </Banner>
      <CodeBlock value={token} />
    </>
  );
}

function RevokeKeyButton({ id, subject }: { id: string; subject: string }): ReactNode {
  return (
    <ActionButton
      label="Revoke"
      variant="small"
      danger
      title={`Revoke the key ${id} of ${subject}`}
      confirm="Revoke for good"
      run={({ reason }) => api.keyRevoke({ id, reason }).then(() => `The key ${id} is revoked.`)}
    >
      <p>Its runs and its console sessions end with it. This cannot be undone.</p>
      <ReasonField optional />
    </ActionButton>
  );
}

export function KeysPage(): ReactNode {
  const [{ cursor }] = useQueryString();
  const keys = useOperation("key_list", { cursor, limit: PAGE_SIZE }, { keepPrevious: true });
  const held = new Set(useOperation("holds_list", {}).data?.holds.map(({ target }) => target));
  const createButton = (
    <ActionButton
      label="Create a key"
      variant="primary"
      title="Create a key"
      confirm="Create"
      run={submitNewKey}
    >
      <TextField label="Subject" name="subject" required placeholder="ci-bot" />
      <TextField label="Groups" name="groups" hint="Separated by commas." />
      <TextField label="Lifetime" name="ttl" defaultValue="90d" />
      <CheckField label="Administrator" name="admin" />
    </ActionButton>
  );
  return (
    <Page
      title="Keys"
      description="A key says who a caller is. What it may call is up to the Grants."
      actions={createButton}
    >
      <QueryView query={keys}>
        {({ keys: rows, next }) => (
          <>
            <Table
              label="Keys"
              rows={rows}
              rowKey={({ id }) => id}
              empty={<EmptyState title="No keys yet." />}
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
                Ends: ({ expiresAt, revokedAt }) => <RelativeTime at={revokedAt ?? expiresAt} />,
                Actions: ({ id, subject, state }) =>
                  state === "active" && <RevokeKeyButton id={id} subject={subject} />,
              }}
            />
            <Pager next={next} />
          </>
        )}
      </QueryView>
    </Page>
  );
}
