import { type ReactNode, useMemo } from "react";
import type { JsonObject } from "../../core/json.ts";
import { renderYaml } from "../../core/manifest/render.ts";
import { Collapsible } from "./page.tsx";
import { CodeBlock, Prose } from "./text.tsx";

/** A component of its own, so that the YAML is rendered only once its section is opened. */
function YamlBlock({ value }: { value: JsonObject }): ReactNode {
  return <CodeBlock value={useMemo(() => renderYaml(value, "kept"), [value])} />;
}

/** Everything that a model would read of a tool: its description, and the rest as YAML, as in the Review file. */
export function ToolDefinitionView({
  definition: { description, ...rest },
}: {
  definition: JsonObject;
}): ReactNode {
  return (
    <>
      <Prose>{description}</Prose>
      <Collapsible summary="Schema">
        <YamlBlock value={rest} />
      </Collapsible>
    </>
  );
}
