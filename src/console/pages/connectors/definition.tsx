import { type ReactNode, useMemo } from "react";
import type { JsonObject } from "../../../core/json.ts";
import { renderYaml } from "../../../core/manifest/render.ts";
import { More } from "../../parts/page.tsx";
import { Block, Prose } from "../../parts/text.tsx";

/** A component of its own, so that the YAML is rendered only once its section is opened. */
function Yaml({ value }: { value: JsonObject }): ReactNode {
  return <Block value={useMemo(() => renderYaml(value), [value])} />;
}

/** Everything that a model would read of a tool: its description, and the rest as YAML, as in the Review file. */
export function Definition({ definition: { description, ...rest } }: { definition: JsonObject }): ReactNode {
  return (
    <>
      <Prose>{description}</Prose>
      <More summary="Schema">
        <Yaml value={rest} />
      </More>
    </>
  );
}
