import { type ReactNode, useEffect, useRef } from "react";
import { type FormValues, handleSubmit } from "../../components/fields.tsx";
import { ErrorBanner } from "../../components/states.tsx";

interface StepProps {
  title: string;
  onBack?: () => void;
  onNext(values: FormValues): void;
  nextLabel?: string;
  busy?: boolean;
  error?: Error | null;
  /** Shown beside the submit button. */
  extraAction?: ReactNode;
  children: ReactNode;
}

/** Takes the focus when it appears, so that a keyboard user starts at the top of the new step. */
export function StepHeading({ children }: { children: string }): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);
  return (
    <h2 ref={heading} tabIndex={-1}>
      {children}
    </h2>
  );
}

export function WizardStep({
  title,
  onBack,
  onNext,
  nextLabel = "Continue",
  busy,
  error,
  extraAction,
  children,
}: StepProps): ReactNode {
  return (
    <form className="card stack step" onSubmit={handleSubmit((values) => busy || onNext(values))}>
      <StepHeading>{title}</StepHeading>
      {children}
      <ErrorBanner error={error} />
      <footer className="row end">
        {onBack && (
          <button type="button" className="first" disabled={busy} onClick={onBack}>
            Back
          </button>
        )}
        {extraAction}
        <button type="submit" className="primary" aria-busy={busy}>
          {nextLabel}
        </button>
      </footer>
    </form>
  );
}
