// The state of a chat. The server runs the model and its tool calls, and streams their events to this page.
import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useRef, useState } from "react";
import type { CallEvent, Message, ResultEvent, RoundEvent } from "../../../agent/rounds/events.ts";
import { formatCount } from "../../../core/text/format.ts";
import { ToolgrantError } from "../../../sdk/index.ts";
import { fetchRoute } from "../../data/api.ts";
import { checkSession } from "../../data/queries.ts";

type ChatError = { type: "error"; code?: string; message: string; hint?: string };

export type ChatEntry =
  | { type: "question" | "text" | "note" | "warning"; text: string }
  | (CallEvent & { result?: ResultEvent | "unknown" })
  | ChatError;

/** Stop closes the stream, so the last call that the server began may not have reached this page. */
const AFTER_STOP =
  "(Your last reply was interrupted. If it was about to call a tool, that call may have been made.)";

function applyEvent(entries: ChatEntry[], event: RoundEvent): ChatEntry[] {
  const last = entries.at(-1);
  switch (event.type) {
    case "text":
      return last?.type === "text"
        ? entries.with(-1, { ...last, text: last.text + event.text })
        : [...entries, event];
    case "call":
      return [...entries, event];
    case "result":
      // Calls are made one at a time.
      return last?.type === "call" ? entries.with(-1, { ...last, result: event }) : entries;
    case "done": {
      const { spent, rounds, incomplete } = event;
      const used = `The model has used the ${formatCount(rounds, "round")} of calls that one message allows.`;
      return entries.concat(
        incomplete ? { type: "warning", text: incomplete.message } : [],
        spent ? { type: "note", text: `${used} Send another to let it go on.` } : [],
      );
    }
    default:
      return entries;
  }
}

/** Ends a reply that did not finish. The call that was running, if any, will get no result. */
function interrupt(entries: ChatEntry[], why: ChatEntry): ChatEntry[] {
  const last = entries.at(-1);
  const isRunning = last?.type === "call" && !last.result;
  return [...(isRunning ? entries.with(-1, { ...last, result: "unknown" }) : entries), why];
}

/** Yields the events up to `done`. Throws `ToolgrantError` for an `error` event, and another error if they break off. */
async function* readEvents({ body }: Response): AsyncGenerator<RoundEvent> {
  const reader = body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  for (let next = await reader?.read(); next?.value; next = await reader?.read()) {
    const event: RoundEvent | Required<ChatError> = JSON.parse(next.value.data);
    if (event.type === "error") throw new ToolgrantError(event.code, event.message, event.hint);
    yield event;
    if (event.type === "done") return;
  }
  throw new Error("The stream ended early.");
}

const CONNECTION_LOST: ChatEntry = {
  type: "error",
  message: "The connection to the server was lost.",
  hint: "A call that was sent may still take effect.",
};
const STOPPED: ChatEntry = { type: "note", text: "Stopped. A call that was sent may still take effect." };

export interface Conversation {
  entries: ChatEntry[];
  busy: boolean;
  /** Resolves to false if it failed before any call, so that the model has no record of the question. */
  say(text: string, choice: { connectors: string[]; tools: string[] }): Promise<boolean>;
  stop(): void;
  clear(): void;
}

export function useConversation(): Conversation {
  const [entries, setEntries] = useState<ChatEntry[]>([]);
  const [running, setRunning] = useState<AbortController>();
  /** What the model is given with the next question. */
  const history = useRef({ messages: [] as Message[], wasStopped: false });
  // Unmounting aborts the request, which stops the model and its calls.
  useEffect(() => () => running?.abort(), [running]);

  const say: Conversation["say"] = async (text, choice) => {
    const controller = new AbortController();
    const before = history.current;
    const question: Message = {
      role: "user",
      content: before.wasStopped ? `${AFTER_STOP}\n\n${text}` : text,
    };
    const asked = [...before.messages, question];
    let messages = asked;
    setRunning(controller);
    setEntries((shown) => [...shown, { type: "question", text }]);
    try {
      const body = { ...choice, messages, stream: true, checkpoints: true };
      for await (const event of readEvents(await fetchRoute("/api/v1/chat", body, controller.signal))) {
        if ("messages" in event) messages = event.messages;
        setEntries((shown) => applyEvent(shown, event));
      }
      history.current = { messages, wasStopped: false };
      return true;
    } catch (error) {
      checkSession(error);
      const isReported = error instanceof ToolgrantError;
      const why: ChatEntry = isReported
        ? { type: "error", message: error.message, hint: error.hint }
        : controller.signal.aborted
          ? STOPPED
          : CONNECTION_LOST;
      setEntries((shown) => interrupt(shown, why));
      // The question itself may be what the model refuses, and would then spoil the rest of the chat.
      if (isReported && messages === asked) return false;
      history.current = { messages, wasStopped: !isReported };
      return true;
    } finally {
      setRunning(undefined);
    }
  };

  function clear(): void {
    history.current = { messages: [], wasStopped: false };
    setEntries([]);
  }
  return { entries, busy: running !== undefined, say, stop: () => running?.abort(), clear };
}
