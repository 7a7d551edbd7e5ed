import type { ChatCompletionMessageParam } from "openai/resources/chat/completions";

/** One message of an OpenAI-compatible conversation. */
export type Message = ChatCompletionMessageParam;

export interface OfferedTool {
  /** The name that the model calls it by. */
  name: string;
  connector: string;
  tool: string;
}

export interface CallEvent {
  type: "call";
  id: string;
  /** Counted from 1. */
  round: number;
  name: string;
  /** JSON as the model wrote it, which may be invalid. */
  arguments: string;
}

export interface ResultEvent {
  type: "result";
  /** The `id` of the `call` event that it answers. */
  id: string;
  /** The text that the model is given. It comes from an upstream, so display it only as plain text. */
  text: string;
  isError: boolean;
  /** The refusal's code, if the call was refused. */
  code?: string;
  /** The request for approval that the refusal names. */
  approvalId?: string;
  /** The id of the call's receipt. A call that never reached the broker has none. */
  invocationId?: string;
}

/** The conversation to continue from if no later event arrives. Every call in it has a result. */
interface CheckpointEvent {
  type: "checkpoint";
  messages: Message[];
}

/** Why an answer is missing, or is not whole. */
export interface Incomplete {
  code: "empty" | "filtered" | "cut";
  /** A sentence for a person. */
  message: string;
}

interface DoneEvent {
  type: "done";
  /** The text of the model's last reply. */
  answer: string;
  /** How many rounds were used. */
  rounds: number;
  /** True if the budget of rounds ran out, so that the model was asked to answer without tools. */
  spent: boolean;
  incomplete?: Incomplete;
  /** The whole conversation. To continue it, add a message and pass it in again. */
  messages: Message[];
}

export type RoundEvent =
  | { type: "start"; budget: number; tools: OfferedTool[] }
  /** The model's text: one piece of a reply when streaming, and otherwise the whole reply. */
  | { type: "text"; text: string }
  | CallEvent
  | ResultEvent
  | CheckpointEvent
  | DoneEvent;
