// Which model to use. This is apart from ask-model.ts so that reading it does not load the OpenAI package.
import { Fault } from "../../core/fault.ts";
import type { Settings } from "../../io/settings.ts";

export interface Model {
  /** The endpoint's base, such as `https://api.openai.com/v1`. */
  url: string;
  key?: string | undefined;
  /** May be left out if the server has only one model. */
  name?: string | undefined;
  /** How many milliseconds the model may send nothing for. Default three minutes. */
  timeout?: number | undefined;
}

/** The model that the TOOLGRANT_MODEL variables name. */
export function configuredModel({ modelUrl, modelKey, modelName, modelTimeout }: Settings): Model {
  if (modelUrl !== undefined) return { url: modelUrl, key: modelKey, name: modelName, timeout: modelTimeout };
  throw new Fault(
    "no_model",
    "No model is set up.",
    "Set TOOLGRANT_MODEL_URL to an OpenAI-compatible endpoint, with TOOLGRANT_MODEL and TOOLGRANT_MODEL_KEY.",
  );
}
