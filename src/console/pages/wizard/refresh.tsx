import type { ReactNode } from "react";
import { useParams } from "wouter";
import type { OutputOf } from "../../../sdk/index.ts";
import { ReasonField } from "../../components/fields.tsx";
import { Page } from "../../components/page.tsx";
import { api } from "../../data/api.ts";
import { useKeptState } from "../../data/kept-state.tsx";
import { useAction } from "../../data/queries.ts";
import { AllowlistFields } from "./allowlist.tsx";
import { type ProposalRequest, useProposing } from "./proposing.tsx";
import { selectTools, type ToolChoices } from "./selection.ts";
import { type SourceProps, WithSource } from "./source.tsx";
import { FormButton, StepFrame, useStep, WizardStep } from "./step.tsx";

const STEPS = ["Discover", "Tools", "Proposal"] as const;

interface Entries {
  catalog?: OutputOf<"discover_external_mcp"> | undefined;
  choices: ToolChoices;
  reason: string;
}

function RefreshSteps({ name: connector, source, reload }: SourceProps): ReactNode {
  const form = `refresh ${connector}`;
  const entries = useKeptState<Entries>(form, { choices: new Map(), reason: "" });
  const { state, update } = entries;
  const { catalog, choices, reason } = state;
  const [wanted, goTo] = useStep(STEPS, "Discover");
  // An action rather than a query, so that it runs only on a click, and the list cannot change while it is being read.
  const discovery = useAction({ mutationFn: () => api.discoverExternalMcp({ connector }) });
  const proposing = useProposing({
    form,
    step: wanted,
    goTo,
    onProposed: entries.forget,
    reloadSource: async () => (await reload()) && goTo("Tools"),
    rediscover: () => goTo("Discover"),
  });

  const { digest = "", tools = [] } = catalog ?? {};
  const input = { source, tools, choices, server: source.connector.spec.url, isSameServer: true };
  function request(): ProposalRequest {
    const { selected, dropped } = selectTools(input);
    const given = { connector, digest, tools: selected, reason: reason.trim() || undefined };
    return { operation: "review_external_mcp", input: { ...given, sourceDigest: source.digest }, dropped };
  }
  const propose = (preview: boolean) => () =>
    proposing.start(request, { preview, back: () => goTo("Tools") });
  function discover(): void {
    discovery.mutate(undefined, {
      onSuccess(found) {
        update({ catalog: found });
        goTo("Tools");
      },
    });
  }

  const views = {
    Discover: (
      <WizardStep
        title="Discover the tools"
        nextLabel="Discover"
        onNext={discover}
        busy={discovery.isPending}
        error={discovery.error}
      >
        <p className="muted">
          toolgrant asks the server for its tools as they are now. It runs none of them.
        </p>
      </WizardStep>
    ),
    Tools: catalog && (
      <WizardStep
        title="Choose the tools"
        nextLabel="Propose"
        onBack={() => goTo("Discover")}
        onNext={propose(false)}
        busy={proposing.busy}
        error={proposing.error}
        extraAction={proposing.remedy || <FormButton onClick={propose(true)}>Preview</FormButton>}
      >
        <AllowlistFields {...input} connector={connector} onChange={(choices) => update({ choices })} />
        <ReasonField optional value={reason} onChange={({ target }) => update({ reason: target.value })} />
      </WizardStep>
    ),
    Proposal: proposing.view,
  };
  return (
    <StepFrame
      steps={STEPS}
      views={views}
      wanted={wanted}
      entries={entries}
      restart={() => goTo("Discover")}
    />
  );
}

export function RefreshPage(): ReactNode {
  const { name = "" } = useParams();
  return (
    <Page
      title="Refresh tools"
      parent={[name, `/connectors/${name}`]}
      description="This proposes a new Review, and updates its Grants to match. Nothing changes until that is merged."
    >
      <WithSource name={name}>{(props) => <RefreshSteps {...props} />}</WithSource>
    </Page>
  );
}
