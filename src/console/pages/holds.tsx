import { type ReactNode, useState } from "react";
import { describeAudience } from "../../core/policy/describe.ts";
import type { Hold } from "../../core/policy/format.ts";
import { HOLD_LOCKS_OUT, normaliseHoldTarget } from "../../core/policy/typed-holds.ts";
import { findToken } from "../../core/text/tokens.ts";
import { ActionButton } from "../components/dialog.tsx";
import { type FormValues, ReasonField, SelectField, TextField } from "../components/fields.tsx";
import { qualifiedToolName } from "../components/links.tsx";
import { LockoutWarning } from "../components/lockout-warning.tsx";
import { Page } from "../components/page.tsx";
import { Banner, EmptyState, QueryView } from "../components/states.tsx";
import { PAGE_SIZE, Pager, Table } from "../components/table.tsx";
import { Code, EscapedText } from "../components/text.tsx";
import { RelativeTime } from "../components/time.tsx";
import { api } from "../data/api.ts";
import { useCurrentUser, useOperation } from "../data/queries.ts";
import { useQueryString } from "../data/query-string.ts";

/** What to enter as the name of each kind of target. */
const NAME_HINTS: Record<string, string> = {
  grant: "The Grant's name, as on the Access page.",
  connector: "The Connector's name. Nothing more is sent to its server.",
  tool: "Any of its names, such as tracker.get_issue. It is held for everybody.",
  subject: "A caller, such as ci-bot or corp:ana. Its keys and runs are held with it.",
  issuer: "The Issuer's name. Everybody who signs in through it is held.",
  run: "The id or the token of a run or a campaign. The runs below it are held too.",
  credential: "The Connector and the credential's revision, such as tracker@2.",
};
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
  const { holds, remaining, warnings } = await api.revoke({ target, reason });
  const others =
    holds.length > 1 ? ` It now has ${holds.length} holds, and stays held until all have ended.` : "";
  const message = `${holds[0]?.target ?? "It"} is held.${others}`;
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

const holdKey = ({ id, target }: Hold): string => id ?? target;

/** The name may be a whole target, copied from the list. */
function joinTarget(kind: string, name: string): string {
  const typed = normaliseHoldTarget(name);
  return typed.startsWith(`${kind}/`) ? typed : `${kind}/${name}`;
}

function TargetFields(): ReactNode {
  const [kind, setKind] = useState("grant");
  const [name, setName] = useState("");
  const locksOut = useCurrentUser().data?.holdTargets.includes(joinTarget(kind, name.trim()));
  function keepOnlyId(): void {
    const token = findToken(name);
    if (token?.id === undefined) return;
    setKind(token.kind === "run" ? "run" : "subject");
    setName(token.id);
  }
  return (
    <>
      <SelectField
        label="Kind"
        name="kind"
        options={Object.keys(NAME_HINTS)}
        value={kind}
        onChange={(event) => setKind(event.target.value)}
      />
      <TextField
        label="Name"
        name="name"
        required
        hint={NAME_HINTS[kind]}
        value={name}
        onChange={(event) => setName(event.target.value)}
        onBlur={keepOnlyId}
      />
      {locksOut && <LockoutWarning>{HOLD_LOCKS_OUT}</LockoutWarning>}
    </>
  );
}

function RestoreEffect({ hold }: { hold: Hold }): ReactNode {
  const holds = useOperation("holds_list", {}).data?.holds;
  const others = holds?.filter(({ target, id }) => target === hold.target && id !== hold.id);
  if (others === undefined) return null;
  if (others.length === 0) return <p>The access that the applied Grants give comes back at once.</p>;
  return others.map((other) => (
    <Banner key={holdKey(other)} tone="warn">
      <p>
        It stays held by <EscapedText>{other.by}</EscapedText>: <EscapedText>{other.reason}</EscapedText>
      </p>
    </Banner>
  ));
}

/** Ends one hold. A hold that only a valid commit ends has no id, and no button. */
function RestoreButton({ hold }: { hold: Hold }): ReactNode {
  const { id, target } = hold;
  if (id === undefined) return null;
  async function restore({ reason = "" }: FormValues): Promise<string> {
    const { holds } = await api.restore({ target, hold: id, reason });
    const isStillHeld = holds.some((other) => other.target === target);
    return isStillHeld ? `That hold has ended, but ${target} has another.` : `${target} is restored.`;
  }
  return (
    <ActionButton label="Restore" variant="small" title={`Restore ${target}`} confirm="Restore" run={restore}>
      <p>
        This ends the hold by <EscapedText>{hold.by}</EscapedText>: <EscapedText>{hold.reason}</EscapedText>
      </p>
      <RestoreEffect hold={hold} />
      <ReasonField />
    </ActionButton>
  );
}

/** Says who placed each hold and why. For the page of the object that is held. */
export function HoldBanners({ holds }: { holds: Hold[] }): ReactNode {
  return holds.map((hold) => (
    <Banner key={holdKey(hold)} tone="warn">
      <p>
        Held by <EscapedText>{hold.by}</EscapedText>, <RelativeTime at={hold.at} />, until{" "}
        {HELD_UNTIL[hold.until]}: <EscapedText>{hold.reason}</EscapedText>
      </p>
      <RestoreButton hold={hold} />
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
      run={({ kind = "", name = "", reason = "" }) => submitHold(joinTarget(kind, name), reason)}
    >
      <TargetFields />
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
              rowKey={holdKey}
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
                Actions: (hold) => <RestoreButton hold={hold} />,
              }}
            />
            <Pager next={next} />
          </>
        )}
      </QueryView>
    </Page>
  );
}
