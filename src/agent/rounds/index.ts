// `toolgrant/rounds`: the tool-round loop, for other programs.
import { readSettings } from "../../io/settings.ts";
import type { RoundEvent } from "./events.ts";
import { type Conversation, converse } from "./loop.ts";
import { configuredModel, type Model } from "./model-settings.ts";

export type { Message, RoundEvent } from "./events.ts";

export interface ToolRoundsOptions extends Omit<Conversation, "model"> {
  /** By default, from TOOLGRANT_MODEL_URL, TOOLGRANT_MODEL_KEY and TOOLGRANT_MODEL. */
  model?: Model | undefined;
}

/** Lets a model use a broker's tools until it answers, and yields what happens. The last event is `done`. */
export async function* toolRounds(options: ToolRoundsOptions): AsyncGenerator<RoundEvent, void> {
  const settings = readSettings(process.env);
  const model = options.model ?? configuredModel(settings);
  yield* converse({ ...options, model, rounds: settings.toolRounds ?? options.rounds });
}
