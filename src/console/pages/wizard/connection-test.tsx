// The step that tests the connection, and discovers the server's tools.
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { isFault } from "../../../core/fault.ts";
import type { SecretRef } from "../../../core/manifest/manifest.ts";
import type { OutputOf } from "../../../sdk/index.ts";
import { CheckField } from "../../components/fields.tsx";
import { DescriptionList } from "../../components/page.tsx";
import { Banner } from "../../components/states.tsx";
import { Code, EscapedText } from "../../components/text.tsx";
import { api } from "../../data/api.ts";
import { describeSecretRef } from "../connectors/detail.tsx";
import type { ConnectorInput, WizardDraft } from "./draft.ts";
import { WizardStep } from "./step.tsx";

export type ConnectionTestResult = OutputOf<"connector_test"> & { sendSecretTo: string[] | undefined };

interface TestStepProps {
  draft: WizardDraft;
  change: ConnectorInput;
  onBack(): void;
  onPassed(tested: ConnectionTestResult): void;
  /**
   * Offered if the server needs a person to log in. That is possible only once its Connector is applied, so
   * the Connector has to be proposed untested.
   */
  proposeUntested: ReactNode;
}

/**
 * The hint of a `confirmation_needed` error has a JSON list of the origins that the secret would be sent to.
 */
const parseOrigins = (hint: string): string[] => JSON.parse(/\[".*"\]/.exec(hint)?.[0] ?? "[]");

export function TestStep({ draft, change, onBack, onPassed, proposeUntested }: TestStepProps): ReactNode {
  const { mutate, error, isPending } = useMutation({
    mutationFn: async (sendSecretTo?: string[]) => ({
      ...(await api.connectorTest({ ...change, sendSecretTo })),
      sendSecretTo,
    }),
    onSuccess: onPassed,
  });
  const confirmation = isFault(error, "confirmation_needed") ? error : undefined;
  const origins = confirmation && parseOrigins(confirmation.hint);
  const { url, template, transport, auth } = draft;
  return (
    <WizardStep
      title="Test the connection"
      nextLabel={confirmation ? "Send it and test" : "Run the test"}
      onBack={onBack}
      onNext={() => mutate(origins)}
      busy={isPending}
      error={confirmation ? null : error}
      extraAction={isFault(error, "login_required") && proposeUntested}
    >
      <p className="muted">
        The controller connects as this Connector would, and lists the server's tools. It runs none of them.
      </p>
      <DescriptionList
        items={{
          Server: template?.url ? `That of the template ${template.name}` : <Code>{url}</Code>,
          Transport: transport,
          Authentication: auth.type,
          Secret: auth.secret && <Code>{describeSecretRef(auth.secret as SecretRef)}</Code>,
        }}
      />
      {confirmation && (
        <Banner tone="warn">
          <div className="stack tight" role="alert">
            <strong>
              <EscapedText>{confirmation.message}</EscapedText>
            </strong>
            <CheckField required autoFocus label={`I trust ${origins?.join(" and ")} with this secret`} />
          </div>
        </Banner>
      )}
    </WizardStep>
  );
}
