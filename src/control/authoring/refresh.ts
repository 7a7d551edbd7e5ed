// Brings a Review up to date with its server's catalog, without a reviewer. The controller proposes the
// result.
import type { Catalog, CatalogTool } from "../../core/catalog/catalog.ts";
import { inspectTool } from "../../core/catalog/inspect.ts";
import type { CompiledConfig } from "../../core/compile/compile.ts";
import { inspectForConnector } from "../../core/compile/reviewable.ts";
import { Fault } from "../../core/fault.ts";
import { DEFAULT_LIMITS } from "../../core/manifest/limits.ts";
import { quoted } from "../../core/text/escape.ts";
import { type ConfigFiles, editManifests } from "./editor.ts";
import { followReviewEdits } from "./grant.ts";
import { findWrittenObject } from "./objects.ts";
import { draftReviewWithTools } from "./review.ts";
import { refreshTools } from "./select-tools.ts";

interface RefreshInput extends Pick<ConfigFiles, "readFile"> {
  compiled: CompiledConfig;
  /** The Review's name. */
  review: string;
  catalog: Catalog;
}

/**
 * Returns the new text of each file that changes ("" to delete it): the Review, and its Grants with their
 * pins moved and without the tools that are gone. No file changes unless a reviewed tool changed or is gone.
 * The Review keeps its URL and credential revision, since only a reviewer may accept new ones.
 */
export async function refreshReview({
  compiled,
  review: name,
  catalog,
  readFile,
}: RefreshInput): Promise<{ files: Map<string, string>; changed: string[]; removed: string[] }> {
  const before = findWrittenObject(compiled, "Review", name);
  if (before === undefined) {
    throw new Fault("not_found", `There is no Review ${quoted(name)}.`, "Write it with `toolgrant review`.");
  }
  const connector = compiled.policy.connectors.get(before.manifest.spec.connector);
  const isReviewable = (tool: CatalogTool): boolean => {
    const { problems } = connector
      ? inspectForConnector(connector.manifest, compiled.profile.strict, tool)
      : inspectTool(tool, DEFAULT_LIMITS);
    return problems.length === 0;
  };
  const { tools, changed, removed } = refreshTools(before.manifest, catalog, isReviewable);
  if (changed.length + removed.length === 0) return { files: new Map(), changed, removed };

  const after = draftReviewWithTools(before.manifest, catalog, tools).manifest;
  const edits = [
    { before, after },
    ...followReviewEdits(compiled, { before: before.manifest, after }, removed),
  ];
  return { files: await editManifests(compiled, edits, { readFile }), changed, removed };
}
