// The wizard that connects a server or edits its Connector. It ends by proposing a commit.

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link, useParams } from "wouter";
import { formatCount } from "../../../core/text/format.ts";
import type { OutputOf } from "../../../sdk/index.ts";
import type { FormValues } from "../../components/fields.tsx";
import { Page } from "../../components/page.tsx";
import { type Proposal, ProposalView } from "../../components/proposal.tsx";
import { Banner, ErrorBanner, QueryView } from "../../components/states.tsx";
import { api } from "../../data/api.ts";
import { useOperation } from "../../data/queries.ts";
import { useQueryString } from "../../data/query-string.ts";
import type { ConnectorDetails } from "../connectors/detail.tsx";
import { AllowlistFields, currentSelection, toAllowlist } from "./allowlist.tsx";
import { type ConnectionTestResult, TestStep } from "./connection-test.tsx";
import { CredentialFields } from "./credential.tsx";
import { draftFromConnector, templateDefaults, toConnectorInput, type WizardDraft } from "./draft.ts";
import { GrantFields, type GrantFormState, toGrantInput } from "./grant.tsx";
import { ServerFields } from "./server.tsx";
import { StepHeading, WizardStep } from "./step.tsx";

const STEPS = ["Server", "Credential", "Test", "Tools", "Access", "Proposal"] as const;

export function ProposalStep({ proposal }: { proposal: Proposal }): ReactNode {
  return (
    <div className="card stack step">
      <StepHeading>Proposal</StepHeading>
      <ProposalView proposal={proposal} />
      <footer className="row end">
        <Link className="button" href="/connectors">
          Done
        </Link>
      </footer>
    </div>
  );
}

function Wizard({
  catalog: { templates, connectors },
  existing,
}: {
  catalog: OutputOf<"catalog">;
  existing?: ConnectorDetails;
}): ReactNode {
  const [query] = useQueryString();
  const [before] = useState(existing && draftFromConnector(existing, templates));
  const [draft, setDraft] = useState<WizardDraft>(() => {
    const template = templates.find(({ name }) => name === query.template);
    return (
      before ?? {
        name: template?.name ?? "",
        description: "",
        url: "",
        transport: "streamable-http",
        ...templateDefaults(template),
      }
    );
  });
  const [step, setStep] = useState<(typeof STEPS)[number]>(
    before && query.for === "grant" ? "Test" : "Server",
  );
  const [grantForm, setGrantForm] = useState<GrantFormState>({ values: {}, excludedTools: [] });
  const [tested, setTested] = useState<ConnectionTestResult>();
  const [chosen, setChosen] = useState(currentSelection(existing));
  const proposing = useMutation({
    mutationFn: async (propose: () => Promise<Proposal>) => propose(),
    onSuccess: () => setStep("Proposal"),
  });
  const { isPending: busy, error } = proposing;
  const goTo = (to: typeof step) => (): void => {
    proposing.reset();
    setStep(to);
  };
  const edit = (fields: Partial<WizardDraft>): void => setDraft({ ...draft, ...fields });
  const change = toConnectorInput(draft, before);

  function propose(
    values: FormValues,
    { digest, tools: found, sendSecretTo }: ConnectionTestResult,
  ): Promise<Proposal> {
    const tools = toAllowlist(found, chosen);
    const grant = toGrantInput(
      values,
      tools.flatMap(({ name }) => (grantForm.excludedTools.includes(name) ? [] : name)),
    );
    return api.connectorPropose({
      ...change,
      sendSecretTo,
      review: { digest, tools },
      grant,
      reason: values.reason,
    });
  }
  const proposeAloneButton = (
    <button
      type="button"
      aria-busy={busy}
      onClick={({ currentTarget: { form } }) =>
        busy ||
        (form?.reportValidity() &&
          proposing.mutate(() => api.configureExternalMcp({ ...change, ...(!before && { enabled: true }) })))
      }
    >
      Propose the Connector alone
    </button>
  );
  // Only a change to the description may skip the test. Any other field affects how the server is reached.
  const onlyDescriptionDiffers =
    before &&
    Object.keys(toConnectorInput({ ...draft, description: before.description }, before)).length === 1;

  const steps = {
    Server: (
      <WizardStep
        key={step}
        title="Choose the server"
        onNext={goTo("Credential")}
        extraAction={onlyDescriptionDiffers && draft.description !== before.description && proposeAloneButton}
        error={error}
      >
        <ServerFields
          draft={draft}
          edit={edit}
          templates={templates}
          takenNames={before ? undefined : connectors.map(({ name }) => name)}
        />
      </WizardStep>
    ),
    Credential: (
      <WizardStep key={step} title="Choose its credential" onBack={goTo("Server")} onNext={goTo("Test")}>
        <CredentialFields draft={draft} edit={edit} />
      </WizardStep>
    ),
    Test: (
      <>
        <TestStep
          draft={draft}
          change={change}
          onBack={goTo("Credential")}
          proposeUntested={proposeAloneButton}
          onPassed={(result) => {
            setTested(result);
            setStep("Tools");
          }}
        />
        <ErrorBanner error={error} />
      </>
    ),
    Tools: tested && (
      <WizardStep key={step} title="Choose the tools" onBack={goTo("Test")} onNext={goTo("Access")}>
        <Banner tone="good">{`The connection works. The server lists ${formatCount(tested.tools.length, "tool")}.`}</Banner>
        <AllowlistFields existing={existing} tools={tested.tools} chosen={chosen} onChange={setChosen} />
      </WizardStep>
    ),
    Access: tested && (
      <WizardStep
        key={step}
        title="Choose who may call them"
        nextLabel="Propose"
        onBack={goTo("Tools")}
        onNext={(values) => proposing.mutate(() => propose(values, tested))}
        busy={busy}
        error={error}
      >
        <GrantFields
          tools={toAllowlist(tested.tools, chosen).map(({ name }) => name)}
          draft={grantForm}
          onChange={setGrantForm}
        />
      </WizardStep>
    ),
    Proposal: proposing.data && <ProposalStep proposal={proposing.data} />,
  };
  return (
    <>
      <ol className="steps">
        {STEPS.map((name) => (
          <li key={name} aria-current={name === step ? "step" : undefined}>
            <span>{name}</span>
          </li>
        ))}
      </ol>
      {steps[step]}
    </>
  );
}

const PAGE_DESCRIPTION = "This ends in a proposed commit. Nothing changes until it is merged.";

export function ConnectPage(): ReactNode {
  const catalog = useOperation("catalog", {}, { once: true });
  return (
    <Page title="Connect a server" parent={["Connectors", "/connectors"]} description={PAGE_DESCRIPTION}>
      <QueryView query={catalog}>{(data) => <Wizard catalog={data} />}</QueryView>
    </Page>
  );
}

export function EditPage(): ReactNode {
  const { name = "" } = useParams();
  const [query] = useQueryString();
  const catalog = useOperation("catalog", {}, { once: true });
  const details = useOperation("connector_show", { connector: name }, { once: true });
  return (
    <Page
      title={query.for === "grant" ? "Grant tools" : "Edit"}
      parent={[name, `/connectors/${name}`]}
      description={PAGE_DESCRIPTION}
    >
      <QueryView query={catalog}>
        {(data) => (
          <QueryView query={details}>{(existing) => <Wizard catalog={data} existing={existing} />}</QueryView>
        )}
      </QueryView>
    </Page>
  );
}
