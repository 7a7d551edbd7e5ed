import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useParams } from "wouter";
import { type FormValues, ReasonField } from "../../components/fields.tsx";
import { Page } from "../../components/page.tsx";
import { QueryView } from "../../components/states.tsx";
import { api } from "../../data/api.ts";
import { useOperation } from "../../data/queries.ts";
import type { ConnectorDetails } from "../connectors/detail.tsx";
import { AllowlistFields, currentSelection, toAllowlist } from "./allowlist.tsx";
import { WizardStep } from "./step.tsx";
import { ProposalStep } from "./wizard.tsx";

function RefreshSteps({ details }: { details: ConnectorDetails }): ReactNode {
  const connector = details.status.name;
  const [chosen, setChosen] = useState(currentSelection(details));
  // A mutation rather than a query, so that it runs only on a click, and the list cannot change while it is
  // being read.
  const discovery = useMutation({ mutationFn: () => api.discoverExternalMcp({ connector }) });
  const { digest = "", tools = [] } = discovery.data ?? {};
  const review = useMutation({
    mutationFn: ({ reason }: FormValues) =>
      api.reviewExternalMcp({ connector, digest, tools: toAllowlist(tools, chosen), reason }),
  });
  if (review.data) return <ProposalStep proposal={review.data} />;
  if (!discovery.data) {
    return (
      <WizardStep
        key="discover"
        title="Discover the tools"
        nextLabel="Discover"
        onNext={() => discovery.mutate()}
        busy={discovery.isPending}
        error={discovery.error}
      >
        <p className="muted">
          The controller asks the server for its tools as they are now. It runs none of them.
        </p>
      </WizardStep>
    );
  }
  function back(): void {
    review.reset();
    discovery.reset();
  }
  return (
    <WizardStep
      key="choose"
      title="Choose the tools"
      nextLabel="Propose"
      onBack={back}
      onNext={review.mutate}
      busy={review.isPending}
      error={review.error}
    >
      <AllowlistFields existing={details} tools={tools} chosen={chosen} onChange={setChosen} />
      <ReasonField optional />
    </WizardStep>
  );
}

export function RefreshPage(): ReactNode {
  const { name = "" } = useParams();
  const query = useOperation("connector_show", { connector: name }, { once: true });
  return (
    <Page
      title="Refresh tools"
      parent={[name, `/connectors/${name}`]}
      description="This proposes a new Review. Its Grants follow it."
    >
      <QueryView query={query}>{(data) => <RefreshSteps details={data} />}</QueryView>
    </Page>
  );
}
