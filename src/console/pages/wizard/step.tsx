// The steps of a form that has several, and moving between them.
import { Fragment, type ReactNode, useEffect, useRef, useState } from "react";
import { type FormValues, handleSubmit } from "../../components/fields.tsx";
import { Banner, ErrorBanner } from "../../components/states.tsx";
import type { KeptState } from "../../data/kept-state.tsx";
import { useQueryString } from "../../data/query-string.ts";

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
  useEffect(() => {
    heading.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, []);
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
        <button type="submit" className="primary" aria-busy={busy} aria-disabled={busy}>
          {nextLabel}
        </button>
      </footer>
    </form>
  );
}

/** A button beside a step's main one. It acts only if the step's fields are valid. */
export function FormButton({ onClick, children }: { onClick(): void; children: string }): ReactNode {
  return (
    <button type="button" onClick={({ currentTarget: { form } }) => form?.reportValidity() && onClick()}>
      {children}
    </button>
  );
}

/** The step is in the URL, so that the browser's Back and Forward move between steps. */
export function useStep<Step extends string>(
  steps: readonly Step[],
  first: Step,
): [Step, (to: Step) => void] {
  const [query, setQuery] = useQueryString();
  const [path] = useState(location.pathname);
  const stepAt = (given: string | null | undefined): Step =>
    steps.find((name) => name.toLowerCase() === given) ?? first;
  // This may be called long after the render, when a reply comes. If the person has left, it must not bring them back.
  function goTo(to: Step): void {
    const present = stepAt(new URLSearchParams(location.search).get("step"));
    if (location.pathname === path && present !== to) setQuery({ step: to.toLowerCase() });
  }
  return [stepAt(query.step), goTo];
}

interface StepFrameProps<Step extends string> {
  steps: readonly Step[];
  /** Empty for a step that needs an earlier one to be done first. The latest step that has a view is shown instead. */
  views: Record<Step, ReactNode>;
  wanted: Step;
  entries: Pick<KeptState<unknown>, "isResumed" | "reset">;
  restart(): void;
}

export function StepFrame<Step extends string>({
  steps,
  views,
  wanted,
  entries,
  restart,
}: StepFrameProps<Step>): ReactNode {
  const step = steps.slice(0, steps.indexOf(wanted) + 1).findLast((name) => views[name]) ?? wanted;
  function startOver(): void {
    entries.reset();
    restart();
  }
  return (
    <>
      {entries.isResumed && step !== steps.at(-1) && (
        <div className="notice">
          <Banner>
            <p>What you entered earlier is still here.</p>
            <button type="button" className="small" onClick={startOver}>
              Start over
            </button>
          </Banner>
        </div>
      )}
      <ol className="steps">
        {steps.map((name) => (
          <li key={name} aria-current={name === step ? "step" : undefined}>
            <span>{name}</span>
          </li>
        ))}
      </ol>
      <Fragment key={step}>{views[step]}</Fragment>
    </>
  );
}
