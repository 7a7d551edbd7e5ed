import { type DeepPartial, type FieldDiagnostic, fieldError } from "../diagnostics.ts";
import type { WrittenSink } from "../manifest.ts";

export function* checkSink(spec: DeepPartial<WrittenSink["spec"]>): Generator<FieldDiagnostic> {
  if (!("url" in spec) && !("urlSecret" in spec && "origin" in spec))
    yield fieldError("missing_field", ["spec"], "needs url, or urlSecret with its origin. Add one.");
}
