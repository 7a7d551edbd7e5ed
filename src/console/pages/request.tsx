// Where a person asks for a Grant's tools, and then follows their request. A `request_required` refusal sends them here.
import type { ReactNode } from "react";
import { Link, useParams } from "wouter";
import { parseDuration } from "../../core/text/duration.ts";
import { type FormValues, handleSubmit, ReasonField, SelectField } from "../components/fields.tsx";
import { approvalPath } from "../components/links.tsx";
import { Card, DescriptionList, Page } from "../components/page.tsx";
import { EmptyState, ErrorBanner, QueryView } from "../components/states.tsx";
import { EscapedText } from "../components/text.tsx";
import { api } from "../data/api.ts";
import { queryClient, useAction, useCurrentUser, useOperation } from "../data/queries.ts";
import { type Requestable, useRequestable } from "../data/requestable.ts";
import { GrantedTools, RejectAccessButton } from "./approvals/access.tsx";
import { isForAccess, isOpen, POLL_INTERVAL_MS, useApproval } from "./approvals/approval.ts";
import { ObstacleBanner, StateBanner } from "./approvals/request.tsx";

const USUAL_TIMES = ["15m", "30m", "1h", "2h", "4h", "8h", "1d", "3d", "7d", "14d", "30d"];
const DEFAULT_TIME = "1h";

function timesUpTo(longest: string): string[] {
  const limit = parseDuration(longest) ?? 0;
  return [...USUAL_TIMES.filter((time) => (parseDuration(time) ?? 0) < limit), longest];
}

function RequestForm({ grant, approved, for: longest }: Requestable): ReactNode {
  const { mutate, error, isPending } = useAction({
    mutationFn: ({ for: time, reason = "" }: FormValues) =>
      api.approvalsRequest({ grant, for: time, reason }),
    onSuccess: () => queryClient.invalidateQueries(),
  });
  const times = timesUpTo(longest);
  return (
    <Card title={approved ? "Ask for more time" : "Ask for these tools"}>
      <form className="stack" onSubmit={handleSubmit(mutate)}>
        <ReasonField
          hint="The approvers read it, and it is kept in the audit trail."
          pattern=".*\S.*"
          placeholder="What you need them for, and a ticket if there is one"
        />
        <SelectField
          label="How long"
          name="for"
          options={times}
          defaultValue={times.includes(DEFAULT_TIME) ? DEFAULT_TIME : longest}
          hint={`The time starts when the request is approved.${approved ? " It is not added to the time that you have left." : ""}`}
        />
        <ErrorBanner error={error} />
        <div className="row">
          <button type="submit" className={approved ? undefined : "primary"} aria-busy={isPending}>
            Send the request
          </button>
        </div>
      </form>
    </Card>
  );
}

function OwnRequest({ id }: { id: string }): ReactNode {
  const approval = useApproval(id).data?.approvals[0];
  if (!approval || !isForAccess(approval)) return null;
  return (
    <Card
      title={isOpen(approval) ? "Your request" : "Your last request"}
      actions={
        <Link href={approvalPath(id)}>
          {approval.state === "pending" ? "Link for the approvers" : "Details"}
        </Link>
      }
    >
      <StateBanner approval={approval} />
      <ObstacleBanner {...approval} />
      <DescriptionList items={{ Why: approval.access.reason, "How long": approval.access.for }} />
      {approval.may.reject && (
        <footer className="row">
          <RejectAccessButton approval={approval} />
        </footer>
      )}
    </Card>
  );
}

/** The open requests, or else the latest, so that the person learns what became of it. */
function OwnRequests({ grant, offer }: { grant: string; offer: Requestable | undefined }): ReactNode {
  const me = useCurrentUser().data;
  const recent = useOperation("approvals_list", { kind: "access", mine: true }).data?.approvals;
  const latest = recent?.find(
    (one) => one.grant === grant && one.subject === me?.subject && one.keyId === me.keyId,
  );
  const open = [offer?.approved?.id, offer?.pending].flatMap((id) => id ?? []);
  return (open.length > 0 || !latest ? open : [latest.id]).map((id) => <OwnRequest key={id} id={id} />);
}

function Terms({ connector, tools, by, project, for: longest }: Requestable): ReactNode {
  return (
    <Card title="What it gives">
      <GrantedTools connector={connector} tools={tools} />
      <DescriptionList
        items={{
          "Who decides": by.join(" or "),
          "Longest time": longest,
          "For runs of": project && `${project}, that you start after the approval`,
        }}
      />
    </Card>
  );
}

/** The server does not tell a person whether a Grant exists, unless it is for them. */
function NothingToAskFor(): ReactNode {
  const subject = useCurrentUser().data?.subject;
  return (
    <EmptyState title="There is nothing for you to ask for here.">
      <EscapedText>{`No Grant of this name takes requests from ${subject} at present.`}</EscapedText> If your
      agent uses another name or key, or you have just joined a group, sign out and sign in again. Otherwise
      ask an administrator. <Link href="/home">See what you have</Link>
    </EmptyState>
  );
}

export function RequestPage(): ReactNode {
  const { grant = "" } = useParams();
  const me = useCurrentUser().data;
  const query = useRequestable(POLL_INTERVAL_MS);
  const offer = query.data?.requestable?.find((one) => one.grant === grant);
  const agents = me?.keyId
    ? `Calls with the API key ${me.keyId}`
    : `Your agents, signed in as ${me?.subject},`;
  const who = offer?.project ? `Your runs of ${offer.project}` : agents;
  return (
    <Page
      title={grant}
      parent={["Home", "/home"]}
      description={offer && `${who} get these tools for a time, once somebody approves.`}
    >
      <QueryView query={query}>
        {() => (
          <div className="stack narrow">
            <OwnRequests grant={grant} offer={offer} />
            {offer ? <Terms {...offer} /> : <NothingToAskFor />}
            {offer && !offer.pending && <RequestForm key={grant} {...offer} />}
          </div>
        )}
      </QueryView>
    </Page>
  );
}
