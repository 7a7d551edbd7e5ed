// The layout of a page: its header, cards, lists of details and collapsible sections.
import { type ReactNode, useEffect, useId, useState } from "react";
import { Link } from "wouter";
import { escapeLine } from "../../core/text/escape.ts";
import { EscapedText } from "./text.tsx";

interface PageProps {
  title: string;
  description?: ReactNode;
  parent?: [label: string, href: string];
  badge?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, description, parent, badge, actions, children }: PageProps): ReactNode {
  useEffect(() => {
    document.title = `${escapeLine(title)} · toolgrant`;
  }, [title]);
  return (
    <>
      <header className="page-head">
        <div>
          <div className="row">
            {parent && (
              <Link className="parent" href={parent[1]}>
                {parent[0]}
              </Link>
            )}
            <h1>
              <EscapedText>{title}</EscapedText>
            </h1>
            {badge}
          </div>
          {description && (
            <p className="muted">
              <EscapedText>{description}</EscapedText>
            </p>
          )}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </>
  );
}

export function Card({
  title,
  actions,
  children,
}: {
  title: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}): ReactNode {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <header>
        <h2 id={id}>
          <EscapedText>{title}</EscapedText>
        </h2>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </section>
  );
}

/** Labels and their values. An entry with no value is left out. */
export function DescriptionList({ items }: { items: Record<string, ReactNode> }): ReactNode {
  const present = Object.entries(items).filter(([, value]) => value || value === 0);
  return (
    <dl className="description-list">
      {present.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <EscapedText>{value}</EscapedText>
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** Its content is rendered only while it is open, since a page may have a thousand of these. */
export function Collapsible({ summary, children }: { summary: ReactNode; children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {open && <div className="stack">{children}</div>}
    </details>
  );
}
