import { Fault } from "../../core/fault.ts";
import type { Settings } from "../../io/settings.ts";

export interface Model {
  /** The endpoint's base, such as `https://api.openai.com/v1`. */
  url: string;
  key?: string | undefined;
  /** A server with one model may do without. */
  name?: string | undefined;
}

/** The model that the operator has set. */
export function configuredModel({ modelUrl, modelKey, modelName }: Settings): Model {
  if (modelUrl !== undefined) return { url: modelUrl, key: modelKey, name: modelName };
  throw new Fault(
    "no_model",
    "No model is set up.",
    "Set TOOLGRANT_MODEL_URL to an OpenAI-compatible endpoint, with TOOLGRANT_MODEL and TOOLGRANT_MODEL_KEY.",
  );
}
