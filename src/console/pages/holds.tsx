import type { ReactNode } from "react";
import { describeAudience } from "../../core/policy/describe.ts";
import type { OutputOf } from "../../sdk/index.ts";
import { ActionButton } from "../components/dialog.tsx";
import { ReasonField, SelectField, TextField } from "../components/fields.tsx";
import { qualifiedToolName } from "../components/links.tsx";
import { Page } from "../components/page.tsx";
import { Banner, EmptyState, QueryView } from "../components/states.tsx";
import { PAGE_SIZE, Pager, Table } from "../components/table.tsx";
import { Code, EscapedText } from "../components/text.tsx";
import { RelativeTime } from "../components/time.tsx";
import { api } from "../data/api.ts";
import { useOperation } from "../data/queries.ts";
import { useQueryString } from "../data/query-string.ts";

const TARGET_KINDS = ["grant", "connector", "tool", "subject", "issuer", "run", "credential"];
const HELD_UNTIL = {
  restore: "it is restored",
  "valid-commit": "a valid commit",
  applied: "its proposal is applied",
};

/**
 * Places a hold. The result, for a dialog, includes any warnings and any access that remains through other
 * Grants.
 */
export async function submitHold(target: string, reason: string): Promise<ReactNode> {
  const { remaining, warnings } = await api.revoke({ target, reason });
  const message = `${target} is held.`;
  if (remaining.length + warnings.length === 0) return message;
  return (
    <>
      <Banner tone="good">{message}</Banner>
      {[...warnings, ...(remaining.length > 0 ? ["This access remains, through other Grants:"] : [])].map(
        (warning) => (
          <Banner key={warning} tone="warn">
            {warning}
          </Banner>
        ),
      )}
      <Table
        label="Access that remains"
        rows={remaining}
        rowKey={(row) => `${row.grant} ${qualifiedToolName(row)}`}
        empty={null}
        columns={{
          Who: ({ who }) => describeAudience(who),
          Tool: (row) => <Code>{qualifiedToolName(row)}</Code>,
          Grant: ({ grant }) => grant,
        }}
      />
    </>
  );
}

function RestoreButton({ target }: { target: string }): ReactNode {
  return (
    <ActionButton
      label="Restore"
      variant="small"
      title={`Restore ${target}`}
      confirm="Restore"
      run={({ reason = "" }) => api.restore({ target, reason }).then(() => `${target} is restored.`)}
    >
      <p>The access that the applied Grants give comes back at once.</p>
      <ReasonField />
    </ActionButton>
  );
}

/** Says who placed each hold and why. For the page of the object that is held. */
export function HoldBanners({ holds }: { holds: OutputOf<"holds_list">["holds"] }): ReactNode {
  return holds.map(({ target, by, at, reason, until }) => (
    <Banner key={until} tone="warn">
      <p>
        Held by <EscapedText>{by}</EscapedText>, <RelativeTime at={at} />, until {HELD_UNTIL[until]}:{" "}
        <EscapedText>{reason}</EscapedText>
      </p>
      {until !== "valid-commit" && <RestoreButton target={target} />}
    </Banner>
  ));
}

export function HoldsPage(): ReactNode {
  const [{ cursor }] = useQueryString();
  const holds = useOperation("holds_list", { cursor, limit: PAGE_SIZE }, { keepPrevious: true });
  const placeButton = (
    <ActionButton
      label="Place a hold"
      variant="primary"
      danger
      title="Place a hold"
      confirm="Hold now"
      run={({ kind, name, reason = "" }) => submitHold(`${kind}/${name}`, reason)}
    >
      <SelectField label="Kind" name="kind" options={TARGET_KINDS} />
      <TextField
        label="Name"
        name="name"
        required
        hint="A tool is CONNECTOR/NAME, a credential CONNECTOR@REVISION, and a run its id."
      />
      <ReasonField />
    </ActionButton>
  );
  return (
    <Page
      title="Holds"
      description="A hold stops access at once. It needs no commit, and outlives every sync."
      actions={placeButton}
    >
      <QueryView query={holds}>
        {({ holds: rows, next }) => (
          <>
            <Table
              label="Holds"
              rows={rows}
              rowKey={({ target, until }) => `${target} ${until}`}
              empty={
                <EmptyState title="Nothing is held.">
                  In an incident, a hold stops a Grant, a tool, a server or a caller.
                </EmptyState>
              }
              columns={{
                Target: ({ target }) => <Code>{target}</Code>,
                Reason: ({ reason }) => reason,
                By: ({ by }) => by,
                Placed: ({ at }) => <RelativeTime at={at} />,
                Until: ({ until }) => HELD_UNTIL[until],
                Actions: ({ target, until }) => until !== "valid-commit" && <RestoreButton target={target} />,
              }}
            />
            <Pager next={next} />
          </>
        )}
      </QueryView>
    </Page>
  );
}
