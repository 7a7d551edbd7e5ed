// The end of the wizard and of a refresh: a preview of the plan, the push, and the way on if either is refused.
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { Link } from "wouter";
import { isFault } from "../../../core/fault.ts";
import type { InputOf } from "../../../sdk/index.ts";
import { needsAttention, type Proposal, ProposalPreview, ProposalView } from "../../components/proposal.tsx";
import { api } from "../../data/api.ts";
import { useKeptState } from "../../data/kept-state.tsx";
import { useAction } from "../../data/queries.ts";
import { StepHeading, WizardStep } from "./step.tsx";

type Operation = "connector_propose" | "review_external_mcp" | "configure_external_mcp";

export type ProposalRequest = {
  [Name in Operation]: { operation: Name; input: InputOf<Name> };
}[Operation] & {
  /** The tools that leave the Review. The plan shows only those that somebody can call. */
  dropped?: string[];
};

interface Outcome {
  request: ProposalRequest;
  proposal: Proposal;
  isPreview: boolean;
  /** Returns to the step that it was asked for in. */
  back(): void;
}

/** What outlives the page, since a proposal goes on if the person leaves. */
interface Progress {
  isBusy?: boolean;
  /** It was pushed, and the person has not been shown that yet. */
  unseen?: Outcome;
}

interface ProposingOptions {
  /** The name that the form's entries are kept under. */
  form: string;
  step: string;
  /** Goes to a step. This hook's own is called "Proposal". */
  goTo(step: "Proposal"): void;
  onProposed(): void;
  /** What to do when the Connector has changed in git, and when the server's tools have changed. */
  reloadSource(): unknown;
  rediscover(): void;
}

export interface Proposing {
  /**
   * Plans the change. It is pushed at once only if it takes nothing away and has no warning, and the person did not
   * ask for a preview. `build` may throw an error for the person.
   */
  start(build: () => ProposalRequest, options: { preview: boolean; back(): void }): void;
  busy: boolean;
  error: Error | null;
  /** A button that gets past `error`, if there is one that can. */
  remedy: ReactNode;
  /** The step "Proposal", once there is something to show in it. */
  view: ReactNode;
}

const send = (
  { operation, input }: ProposalRequest,
  options: { dryRun?: true; allowPrune?: true },
): Promise<Proposal> => api.invoke(operation, { ...input, ...options });

export function useProposing({
  form,
  step,
  goTo,
  onProposed,
  reloadSource,
  rediscover,
}: ProposingOptions): Proposing {
  const [outcome, setOutcome] = useState<Outcome>();
  const [pushed, setPushed] = useState<Outcome>();
  const { state, update } = useKeptState<Progress>(`proposal of ${form}`, {});
  const { isBusy: busy = false, unseen } = state;
  const { mutate, reset, error } = useAction({
    mutationFn(work: () => Promise<Outcome>) {
      update({ isBusy: true });
      return work().finally(() => update({ isBusy: false }));
    },
    onSuccess: setOutcome,
  });
  const showPushed = useEffectEvent((done: Outcome) => {
    update({ unseen: undefined });
    setPushed(done);
    setOutcome(done);
    onProposed();
    goTo("Proposal");
  });
  useEffect(() => {
    if (unseen) showPushed(unseen);
  }, [unseen]);
  // A preview is of the form as it was. Once the person is back in the form, the browser's Forward must not offer it.
  const onFormShown = useEffectEvent(() => {
    if (!busy) reset();
    if (outcome?.isPreview) setOutcome(undefined);
  });
  useEffect(() => {
    if (step !== "Proposal") onFormShown();
  }, [step]);

  async function push(preview: Outcome, allowPrune?: true): Promise<Outcome> {
    const done = { ...preview, proposal: await send(preview.request, { allowPrune }), isPreview: false };
    update({ unseen: done });
    return done;
  }
  const start: Proposing["start"] = (build, { preview, back }) => {
    if (busy) return;
    mutate(
      async () => {
        const request = build();
        // Going back from the result and proposing the same again shows that result, and makes no second branch.
        if (pushed && JSON.stringify(pushed.request) === JSON.stringify(request)) return pushed;
        const proposal = await send(request, { dryRun: true });
        const planned = { request, proposal, isPreview: true, back };
        return preview || request.dropped?.length || needsAttention(proposal) ? planned : push(planned);
      },
      { onSuccess: () => goTo("Proposal") },
    );
  };

  const remedyFor = (code: string, label: string, act: () => unknown): ReactNode =>
    isFault(error, code) && (
      <button
        type="button"
        onClick={() => {
          reset();
          act();
        }}
      >
        {label}
      </button>
    );
  const remedy =
    remedyFor("source_changed", "Load the new version", reloadSource) ||
    remedyFor("catalog_changed", "Read the tools again", rediscover);

  const view = outcome?.isPreview ? (
    <WizardStep
      key="preview"
      title="Check the change"
      nextLabel="Propose this change"
      onBack={outcome.back}
      onNext={({ allowPrune }) => mutate(() => push(outcome, allowPrune ? true : undefined))}
      busy={busy}
      error={error}
      extraAction={remedy}
    >
      <ProposalPreview proposal={outcome.proposal} droppedTools={outcome.request.dropped} />
    </WizardStep>
  ) : (
    outcome && (
      <div className="card stack step">
        <StepHeading>Proposal</StepHeading>
        <ProposalView proposal={outcome.proposal} />
        <footer className="row end">
          <Link className="button" href="/connectors">
            Done
          </Link>
        </footer>
      </div>
    )
  );
  return { start, busy, error, remedy, view };
}
