import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Status } from "../../../core/status/format.ts";
import { shortRevision } from "../../../core/text/format.ts";
import { Badge } from "../../components/badge.tsx";
import { ActionButton } from "../../components/dialog.tsx";
import { ReasonField } from "../../components/fields.tsx";
import { Card, DescriptionList } from "../../components/page.tsx";
import { ErrorBanner } from "../../components/states.tsx";
import { Code, CodeBlock, EscapedText } from "../../components/text.tsx";
import { RelativeTime } from "../../components/time.tsx";
import { api } from "../../data/api.ts";
import { queryClient, useOperation } from "../../data/queries.ts";

async function syncNow(): Promise<void> {
  const { request } = await api.sync();
  for (let polls = 0; polls < 120; polls++) {
    const { served, controllerAlive } = await api.syncProgress({ request });
    if (served || !controllerAlive) break;
    await new Promise((resume) => setTimeout(resume, 500));
  }
  await queryClient.invalidateQueries();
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

export function SyncCard({ status }: { status: Status }): ReactNode {
  const { conditions, appliedRevision, attemptedRevision, source, fetchedAt, problem, suspended } = status;
  const sync = useMutation({ mutationFn: syncNow });
  const lastGeneration = useOperation("history", { limit: 1 }).data?.generations[0];
  const [ready, cause] = conditions;
  const tone =
    ready?.status === "True" ? "good" : cause?.type === "Stalled" ? "bad" : suspended ? "warn" : "info";
  const actions = source && (
    <>
      <SuspendButton {...status} />
      <button
        type="button"
        className="small"
        disabled={suspended !== null}
        aria-busy={sync.isPending}
        onClick={() => sync.isPending || sync.mutate()}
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
          "Not applied": attemptedRevision && attemptedRevision !== appliedRevision && (
            <Code>{shortRevision(attemptedRevision)}</Code>
          ),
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
          Detail: !problem && ready?.status === "False" && ready.message,
          Reason: suspended?.reason,
        }}
      />
      <ErrorBanner error={sync.error ?? problem} />
      {problem?.diagnostics && (
        <CodeBlock
          value={problem.diagnostics
            .map(({ file, line, message }) => `${file}:${line}  ${message}`)
            .join("\n")}
        />
      )}
    </Card>
  );
}
