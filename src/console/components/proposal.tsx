// Shows a proposed commit and its plan. The wording comes from core/plan/views, so it matches the terminal
// and the pull request.
import type { ReactNode } from "react";
import { accessLines } from "../../core/plan/views/access-lines.ts";
import { NO_ACCESS_CHANGE, noticeWords, planSummary } from "../../core/plan/views/plan-words.ts";
import { plainText } from "../../core/plan/views/terminal.ts";
import { shortRevision } from "../../core/text/format.ts";
import type { OutputOf } from "../../sdk/index.ts";
import { Badge } from "./badge.tsx";
import { CopyButton } from "./copy-button.tsx";
import { Diff } from "./diff.tsx";
import { ExternalLink } from "./links.tsx";
import { Collapsible } from "./page.tsx";
import { Banner } from "./states.tsx";
import { Table } from "./table.tsx";
import { Code, CodeBlock } from "./text.tsx";

export type Proposal = OutputOf<"connector_propose">;

const CHANGE_BADGES = {
  gain: ["gains", "warn"],
  loss: ["loses", "good"],
  change: ["changes", "info"],
} as const;

function ProposalDestination({ branch, commit, pullRequestUrl, files }: Proposal): ReactNode {
  if (branch === null) {
    if (!files?.length)
      return <Banner>The configuration says this already, so there is nothing to merge.</Banner>;
    return (
      <Banner>
        This server has no repository to push to. Save the files below in your configuration, and apply it.
      </Banner>
    );
  }
  return (
    <Banner tone="good">
      <p>
        Pushed <Code>{shortRevision(commit ?? "")}</Code> to the branch{" "}
        <code data-testid="branch">{branch}</code>. The change below takes effect once that is merged.
      </p>
      <CopyButton text={branch} label="Copy branch" />
      <ExternalLink href={pullRequestUrl}>Open pull request</ExternalLink>
    </Banner>
  );
}

export function ProposalView({ proposal }: { proposal: Proposal }): ReactNode {
  const { plan, warnings, files = [] } = proposal;
  const cautions = [...plan.notices.map((notice) => plainText(noticeWords(notice))), ...warnings];
  return (
    <div className="stack">
      <ProposalDestination {...proposal} />
      {cautions.map((text) => (
        <Banner key={text} tone="warn">
          {text}
        </Banner>
      ))}
      <h3>Access</h3>
      <Table
        label="Access that changes"
        rows={accessLines(plan)}
        rowKey={({ change, who, tool, grants }) => change + plainText([...who, ...tool, ...grants])}
        empty={<p className="muted">{NO_ACCESS_CHANGE}</p>}
        columns={{
          Who: ({ who }) => plainText(who),
          Change: ({ change }) => <Badge tone={CHANGE_BADGES[change][1]}>{CHANGE_BADGES[change][0]}</Badge>,
          Tool: ({ tool }) => <Code>{plainText(tool)}</Code>,
          Conditions: ({ details }) => details.map(plainText).join("; "),
        }}
      />
      <h3>{planSummary(plan)}</h3>
      <div>
        {plan.changes.map(({ action, kind, name, access, diff }) => (
          <Collapsible
            key={`${kind}/${name}`}
            summary={
              <>
                {action} <Code>{`${kind}/${name}`}</Code> <Badge>{access}</Badge>
              </>
            }
          >
            {action === "update" ? (
              <Diff diff={diff} sides={["Now", "Proposed"]} />
            ) : (
              <CodeBlock value={diff.replace(/^@@.*\n|^[+-]/gm, "")} />
            )}
          </Collapsible>
        ))}
      </div>
      {files.map(({ path, content }) => (
        <div key={path} className="stack tight">
          <div className="row">
            <Code>{path}</Code>
            {content === null ? <Badge tone="bad">delete it</Badge> : <CopyButton text={content} />}
          </div>
          {content !== null && <CodeBlock value={content} />}
        </div>
      ))}
    </div>
  );
}

/** The dialog's result for an action that proposes a commit. */
export const showProposal = (proposal: Proposal): ReactNode => <ProposalView proposal={proposal} />;

/** The dialog's result for an action that places a hold, and then proposes a commit. */
export const showHeldProposal = (proposal: Proposal): ReactNode => (
  <>
    <Banner tone="good">Its calls are refused from now on, by a hold.</Banner>
    {showProposal(proposal)}
  </>
);
