// The step in which a reviewer reads each discovered tool, and chooses those that go into the Review.
import { type ReactNode, useMemo, useState } from "react";
import { isSameDefinition, withSetOrderOf } from "../../../core/catalog/ordering.ts";
import type { JsonObject } from "../../../core/json.ts";
import { diffTool } from "../../../core/manifest/diff.ts";
import { escapeLine } from "../../../core/text/escape.ts";
import { formatCount } from "../../../core/text/format.ts";
import type { OutputOf } from "../../../sdk/index.ts";
import { Badge } from "../../components/badge.tsx";
import { Diff } from "../../components/diff.tsx";
import { CheckField, TextField } from "../../components/fields.tsx";
import { Banner, EmptyState } from "../../components/states.tsx";
import { Code } from "../../components/text.tsx";
import { ToolDefinitionView } from "../../components/tool-definition.tsx";
import type { ConnectorDetails } from "../connectors/detail.tsx";

type DiscoveredTool = OutputOf<"connector_test">["tools"][number];
type Effect = "read" | "write";
export type ToolEffects = ReadonlyMap<string, Effect>;

export const currentSelection = (details: ConnectorDetails | undefined): ToolEffects =>
  new Map(details?.tools.flatMap(({ name, effect }) => (effect ? [[name, effect]] : [])));

/** The chosen tools that the server still lists, and that have no problem that prevents a review. */
export function toAllowlist(
  tools: DiscoveredTool[],
  chosen: ToolEffects,
): { name: string; effect: Effect }[] {
  return tools.flatMap(({ name, problems }) => {
    const effect = chosen.get(name);
    return effect && problems.length === 0 ? { name, effect } : [];
  });
}

/** Undefined if the tool has not changed. Most have not, and comparing them is much cheaper than rendering YAML. */
function diffSinceReview(reviewed: JsonObject, discovered: JsonObject): string | undefined {
  return isSameDefinition(reviewed, discovered)
    ? undefined
    : diffTool(reviewed, withSetOrderOf(discovered, reviewed));
}

function ToolItem({
  tool,
  reviewed,
  effect,
  choose,
}: {
  tool: DiscoveredTool;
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
        {/* A newly chosen tool starts as "write", because a server's `readOnlyHint` is not trusted. */}
        <CheckField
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
            aria-label={`Effect of ${escapeLine(name)}`}
            value={effect}
            onChange={({ target }) => choose(target.value as Effect)}
          >
            <option value="write">May write</option>
            <option value="read">Only reads</option>
          </select>
        )}
      </div>
      <ToolDefinitionView definition={definition} />
      {diff && <Diff diff={diff} sides={["Reviewed", "Upstream now"]} />}
      {[...problems, ...warnings].map((text, index) => (
        <Banner key={text} tone={index < problems.length ? "bad" : "warn"}>
          {text}
        </Banner>
      ))}
    </li>
  );
}

export function AllowlistFields({
  existing,
  tools,
  chosen,
  onChange,
}: {
  existing: ConnectorDetails | undefined;
  tools: DiscoveredTool[];
  chosen: ToolEffects;
  onChange(chosen: ToolEffects): void;
}): ReactNode {
  const [search, setSearch] = useState("");
  const reviewed = new Map(
    existing?.tools.flatMap(({ name, effect, definition }) => (effect ? [[name, definition]] : [])),
  );
  const matching = tools.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()));
  const allowed = new Set(toAllowlist(tools, chosen).map(({ name }) => name));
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
        <Banner tone="warn">{`No longer offered, so taken out of the Review and its Grants: ${gone.join(", ")}.`}</Banner>
      )}
      <div className="row spread bottom">
        <TextField
          label="Find a tool"
          type="search"
          value={search}
          ref={(input) => input?.setCustomValidity(allowed.size === 0 ? "Choose at least one tool." : "")}
          onChange={({ target }) => setSearch(target.value)}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
        <small role="status">
          {allowed.size} of {formatCount(tools.length, "tool")} chosen
        </small>
      </div>
      {matching.length === 0 && (
        <EmptyState title={tools.length === 0 ? "The server lists no tools." : "No tool matches."} />
      )}
      <ul className="divided">
        {matching.map((tool) => (
          <ToolItem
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
