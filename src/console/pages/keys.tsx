import type { ReactNode } from "react";
import type { InputOf } from "../../sdk/index.ts";
import { Badge } from "../components/badge.tsx";
import { CopyButton } from "../components/copy-button.tsx";
import { ActionButton } from "../components/dialog.tsx";
import { CheckField, type FormValues, parseList, ReasonField, TextField } from "../components/fields.tsx";
import { Filters } from "../components/filters.tsx";
import { CallsLink } from "../components/links.tsx";
import { LockoutWarning } from "../components/lockout-warning.tsx";
import { Page } from "../components/page.tsx";
import { Banner, EmptyState, QueryView } from "../components/states.tsx";
import { PAGE_SIZE, Pager, Table } from "../components/table.tsx";
import { CodeBlock } from "../components/text.tsx";
import { RelativeTime } from "../components/time.tsx";
import { api } from "../data/api.ts";
import { useCurrentUser, useOperation } from "../data/queries.ts";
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
  const isOwn = useCurrentUser().data?.keyId === id;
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
      {isOwn && (
        <LockoutWarning>
          You are signed in with this key, and will need another way to get back in.
        </LockoutWarning>
      )}
      <ReasonField optional />
    </ActionButton>
  );
}

export function KeysPage(): ReactNode {
  const [{ search, state, cursor }] = useQueryString();
  const input = { search, state, order: "newest", cursor, limit: PAGE_SIZE } as InputOf<"key_list">;
  const keys = useOperation("key_list", input, { keepPrevious: true });
  const empty =
    search || state ? (
      <EmptyState title="No key matches.">Search by subject, group, maker, id or the key itself.</EmptyState>
    ) : (
      <EmptyState title="No keys yet." />
    );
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
      <TextField
        label="Lifetime"
        name="ttl"
        defaultValue="90 days"
        hint="Such as 12 hours, 90 days or 1 year."
      />
      <CheckField label="Administrator" name="admin" />
    </ActionButton>
  );
  return (
    <Page
      title="Keys"
      description="A key says who a caller is. What it may call is up to the Grants. The newest come first."
      actions={createButton}
    >
      <Filters
        by={{
          search: "Search",
          state: { label: "State", options: [["", "any"], "active", "expired", "revoked"] },
        }}
      />
      <QueryView query={keys}>
        {({ keys: rows, next }) => (
          <>
            <Table
              label="Keys"
              rows={rows}
              rowKey={({ id }) => id}
              empty={empty}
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
                State: ({ state, held }) => <Badge>{held ? "held" : state}</Badge>,
                Made: ({ createdAt }) => <RelativeTime at={createdAt} />,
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
