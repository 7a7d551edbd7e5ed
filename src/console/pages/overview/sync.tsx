import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Problem, Status, Unapplied } from "../../../core/status/format.ts";
import { shortRevision } from "../../../core/text/format.ts";
import { Badge } from "../../components/badge.tsx";
import { ActionButton } from "../../components/dialog.tsx";
import { ReasonField } from "../../components/fields.tsx";
import { Card, DescriptionList } from "../../components/page.tsx";
import { PullRequestList } from "../../components/proposal.tsx";
import { ErrorBanner } from "../../components/states.tsx";
import { Code, EscapedText, ServerMessage } from "../../components/text.tsx";
import { RelativeTime } from "../../components/time.tsx";
import { api } from "../../data/api.ts";
import { queryClient, useAction, useOperation } from "../../data/queries.ts";

const MAX_SYNC_POLLS = 120;

/** For the problems whose own hint names a command that this card makes needless. */
const PAGE_HINTS: Record<string, string> = {
  invalid_revision: "Fix it or revert it. The applied revision stays in force.",
  rewound: "If that is intended, accept the rewrite.",
};

/** The newest revision that the controller has tried, if that is not the applied one. */
export const unappliedRevision = ({ attemptedRevision, appliedRevision }: Status): string | null =>
  attemptedRevision === appliedRevision ? null : attemptedRevision;

async function syncNow(acceptRewind?: string): Promise<void> {
  const { request } = await api.sync({ acceptRewind });
  for (let polls = 0; polls < MAX_SYNC_POLLS; polls++) {
    const { served, controllerAlive } = await api.syncProgress({ request });
    if (served) return queryClient.invalidateQueries();
    if (!controllerAlive) throw new Error("No controller is running, so the sync waits until one starts.");
    await new Promise((resume) => setTimeout(resume, 500));
  }
  throw new Error("The controller has not finished this sync yet. This page shows the result when it has.");
}

function AcceptRewindButton({ revision }: { revision: string }): ReactNode {
  return (
    <ActionButton
      label="Accept the rewrite"
      variant="small"
      danger
      title={`Accept the branch as it is at ${shortRevision(revision)}`}
      confirm="Accept and sync"
      run={() => syncNow(revision).then(() => "The rewritten branch is accepted.")}
    >
      <p>
        Commits that were applied are no longer on the branch. Access that they took away may come back, so
        check who rewrote it and why.
      </p>
    </ActionButton>
  );
}

function SuspendButton({ suspended }: Status): ReactNode {
  const verb = suspended ? "Resume" : "Suspend";
  return (
    <ActionButton
      label={verb}
      variant="small"
      title={`${verb} syncing`}
      confirm={verb}
      run={({ reason }) =>
        api[suspended ? "resume" : "suspend"]({ reason }).then(
          () => `Syncing is ${suspended ? "resumed" : "suspended"}.`,
        )
      }
    >
      <p>
        While syncing is suspended, no commit is applied, not even one that takes access away. Calls and holds
        go on working.
      </p>
      <ReasonField optional />
    </ActionButton>
  );
}

function ErrorList({ diagnostics }: Pick<Problem, "diagnostics">): ReactNode {
  return (
    diagnostics && (
      <ul className="bullets" aria-label="Errors">
        {diagnostics.map(({ file, line, message }, index) => (
          <li key={index}>
            <Code>{`${file}:${line}`}</Code> <ServerMessage>{message}</ServerMessage>
          </li>
        ))}
      </ul>
    )
  );
}

function UnappliedPart({ code, name, hint, diagnostics }: Unapplied): ReactNode {
  const message =
    code === "stale_pin" ? `Part of Grant ${name} is withheld.` : `Changes in ${name} are not applied.`;
  return (
    <>
      <ErrorBanner error={{ message, hint }} />
      <ErrorList diagnostics={diagnostics} />
    </>
  );
}

export function SyncCard({ status }: { status: Status }): ReactNode {
  const { conditions, appliedRevision, source, fetchedAt, problem, suspended } = status;
  const unapplied = unappliedRevision(status);
  const rewrittenTo = problem?.code === "rewound" && !suspended && unapplied;
  const sync = useAction({ mutationFn: () => syncNow() });
  const lastGeneration = useOperation("history", { limit: 1 }).data?.generations[0];
  const [ready, cause] = conditions;
  const tone =
    ready?.reason === "Applied"
      ? "good"
      : cause?.type === "Stalled"
        ? "bad"
        : suspended || ready?.status === "True"
          ? "warn"
          : "info";
  const actions = source && (
    <>
      {rewrittenTo && <AcceptRewindButton revision={rewrittenTo} />}
      <SuspendButton {...status} />
      <button
        type="button"
        className="small"
        disabled={suspended !== null}
        aria-busy={sync.isPending}
        onClick={() => sync.mutate()}
      >
        Sync now
      </button>
    </>
  );
  return (
    <Card title="Sync" actions={actions}>
      <DescriptionList
        items={{
          State: ready && (
            <Badge tone={tone}>{ready.reason.replace(/(?<=.)[A-Z]/g, " $&").toLowerCase()}</Badge>
          ),
          Revision: appliedRevision ? <Code>{shortRevision(appliedRevision)}</Code> : "None",
          "Not applied": unapplied && <Code>{shortRevision(unapplied)}</Code>,
          "Last change": lastGeneration && (
            <>
              <Link href="/history">
                <EscapedText>{lastGeneration.summary ?? `By ${lastGeneration.by}`}</EscapedText>
              </Link>
              , <RelativeTime at={lastGeneration.at} />
            </>
          ),
          Source: source ?? "None: manifests are applied from a terminal",
          "Last read": fetchedAt && <RelativeTime at={fetchedAt} />,
          "Pull requests": status.forge.pullRequests.length > 0 && <PullRequestList {...status.forge} />,
          Detail: !problem && !suspended && ready?.status === "False" && ready.message,
          Suspended: suspended && (
            <>
              <RelativeTime at={suspended.at} />, by <EscapedText>{suspended.by}</EscapedText>
            </>
          ),
          Reason: suspended?.reason,
        }}
      />
      <ErrorBanner error={sync.error} />
      <ErrorBanner error={problem && { ...problem, hint: PAGE_HINTS[problem.code] ?? problem.hint }} />
      <ErrorList diagnostics={problem?.diagnostics} />
      {status.unapplied.map((part) => (
        <UnappliedPart key={`${part.code} ${part.name}`} {...part} />
      ))}
    </Card>
  );
}
