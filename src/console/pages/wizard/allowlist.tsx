import canonicalize from "canonicalize";
import { type ReactNode, useMemo, useState } from "react";
import type { JsonObject } from "../../../core/json.ts";
import { diffTool } from "../../../core/manifest/diff.ts";
import { count } from "../../../core/text/count.ts";
import { inertLine } from "../../../core/text/inert.ts";
import type { OutputOf } from "../../../sdk/index.ts";
import { Badge } from "../../parts/badge.tsx";
import { Diff } from "../../parts/diff.tsx";
import { Check, Field } from "../../parts/fields.tsx";
import { Empty, Notice } from "../../parts/states.tsx";
import { Code } from "../../parts/text.tsx";
import { Definition } from "../connectors/definition.tsx";
import type { Shown } from "../connectors/detail.tsx";

type Tool = OutputOf<"connector_test">["tools"][number];
type Effect = "read" | "write";
export type Chosen = ReadonlyMap<string, Effect>;

export const reviewedIn = (shown: Shown | undefined): Chosen =>
  new Map(shown?.tools.flatMap(({ name, effect }) => (effect ? [[name, effect]] : [])));

/** Those that are chosen, and can still be reviewed. */
export function allowlistOf(tools: Tool[], chosen: Chosen): { name: string; effect: Effect }[] {
  return tools.flatMap(({ name, problems }) => {
    const effect = chosen.get(name);
    return effect && problems.length === 0 ? { name, effect } : [];
  });
}

/** Undefined if the tool has not changed. Most have not, and comparing them is much cheaper than rendering YAML. */
function diffSinceReview(reviewed: JsonObject, discovered: JsonObject): string | undefined {
  return canonicalize(reviewed) === canonicalize(discovered) ? undefined : diffTool(reviewed, discovered);
}

function Entry({
  tool,
  reviewed,
  effect,
  choose,
}: {
  tool: Tool;
  reviewed: JsonObject | undefined;
  effect: Effect | undefined;
  choose(effect?: Effect): void;
}): ReactNode {
  const { name, definition, problems, warnings } = tool;
  const usable = problems.length === 0;
  const diff = useMemo(() => reviewed && diffSinceReview(reviewed, definition), [reviewed, definition]);
  return (
    <li className="tool">
      <div className="row spread">
        {/* It starts as a write: what a server says of its own tool counts for nothing. */}
        <Check
          label={
            <>
              <Code>{name}</Code> {diff && <Badge tone="warn">changed</Badge>}
            </>
          }
          disabled={!usable}
          checked={usable && effect !== undefined}
          onChange={({ target }) => choose(target.checked ? "write" : undefined)}
        />
        {usable && effect && (
          <select
            aria-label={`Effect of ${inertLine(name)}`}
            value={effect}
            onChange={({ target }) => choose(target.value as Effect)}
          >
            <option value="write">May write</option>
            <option value="read">Only reads</option>
          </select>
        )}
      </div>
      <Definition definition={definition} />
      {diff && <Diff diff={diff} sides={["Reviewed", "Upstream now"]} />}
      {[...problems, ...warnings].map((text, index) => (
        <Notice key={text} tone={index < problems.length ? "bad" : "warn"}>
          {text}
        </Notice>
      ))}
    </li>
  );
}

export function Allowlist({
  existing,
  tools,
  chosen,
  onChange,
}: {
  existing: Shown | undefined;
  tools: Tool[];
  chosen: Chosen;
  onChange(chosen: Chosen): void;
}): ReactNode {
  const [search, setSearch] = useState("");
  const reviewed = new Map(
    existing?.tools.flatMap(({ name, effect, definition }) => (effect ? [[name, definition]] : [])),
  );
  const shown = tools.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()));
  const allowed = new Set(allowlistOf(tools, chosen).map(({ name }) => name));
  const listed = new Set(tools.flatMap(({ name, problems }) => (problems.length === 0 ? name : [])));
  const gone = [...chosen.keys()].filter((name) => !listed.has(name));
  function choose(name: string, effect: Effect | undefined): void {
    const next = new Map(chosen);
    if (effect) next.set(name, effect);
    else next.delete(name);
    onChange(next);
  }
  return (
    <>
      <p className="muted">
        A model will read these definitions word for word. Tools that you leave out cannot be called.
      </p>
      {gone.length > 0 && (
        <Notice tone="warn">{`No longer offered, so taken out of the Review and its Grants: ${gone.join(", ")}.`}</Notice>
      )}
      <div className="row spread bottom">
        <Field
          label="Find a tool"
          type="search"
          value={search}
          ref={(input) => input?.setCustomValidity(allowed.size === 0 ? "Choose at least one tool." : "")}
          onChange={({ target }) => setSearch(target.value)}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
        <small role="status">
          {allowed.size} of {count(tools.length, "tool")} chosen
        </small>
      </div>
      {shown.length === 0 && (
        <Empty title={tools.length === 0 ? "The server lists no tools." : "No tool matches."} />
      )}
      <ul className="divided">
        {shown.map((tool) => (
          <Entry
            key={tool.name}
            tool={tool}
            reviewed={reviewed.get(tool.name)}
            effect={chosen.get(tool.name)}
            choose={(effect) => choose(tool.name, effect)}
          />
        ))}
      </ul>
    </>
  );
}
