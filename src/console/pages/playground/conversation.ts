// The state of a chat. The server runs the model and its tool calls, and streams their events to this page.
import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useRef, useState } from "react";
import type { CallEvent, Message, ResultEvent, RoundEvent } from "../../../agent/rounds/events.ts";
import { fetchRoute } from "../../data/api.ts";

type ChatError = { type: "error"; message: string; hint?: string };
type ChatEvent = RoundEvent | ChatError;

export type ChatEntry =
  { type: "question" | "text" | "note"; text: string } | (CallEvent & { result?: ResultEvent }) | ChatError;

function applyEvent(entries: ChatEntry[], event: ChatEvent): ChatEntry[] {
  const last = entries.at(-1);
  switch (event.type) {
    case "start":
      return entries;
    case "text":
      return last?.type === "text"
        ? entries.with(-1, { ...last, text: last.text + event.text })
        : [...entries, event];
    case "result": {
      // A model may reuse a call id in a later round, so look for the call that has no result yet.
      const index = entries.findIndex(
        (entry) => entry.type === "call" && entry.id === event.id && !entry.result,
      );
      return entries.map((entry, at) => (at === index ? { ...entry, result: event } : entry));
    }
    case "done":
      return event.spent
        ? [...entries, { type: "note", text: `The budget of tool rounds (${event.rounds}) was spent.` }]
        : entries;
    default:
      return [...entries, event];
  }
}

async function* readEvents({ body }: Response): AsyncGenerator<ChatEvent> {
  const reader = body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  for (let next = await reader?.read(); next?.value; next = await reader?.read())
    yield JSON.parse(next.value.data);
}

interface ChatState {
  entries: ChatEntry[];
  busy: boolean;
  say(text: string, choice: { connectors: string[]; tools: string[] | undefined }): Promise<void>;
  stop(): void;
  clear(): void;
}

export function useConversation(): ChatState {
  const [entries, setEntries] = useState<ChatEntry[]>([]);
  const [running, setRunning] = useState<AbortController>();
  const messages = useRef<Message[]>([]);
  const add = (entry: ChatEntry): void => setEntries((before) => [...before, entry]);
  // Leaving the page aborts the request, which stops the model and its calls.
  useEffect(() => () => running?.abort(), [running]);

  const say: ChatState["say"] = async (text, choice) => {
    const controller = new AbortController();
    setRunning(controller);
    add({ type: "question", text });
    try {
      const body = {
        ...choice,
        messages: [...messages.current, { role: "user", content: text }],
        stream: true,
      };
      for await (const event of readEvents(await fetchRoute("/api/v1/chat", body, controller.signal))) {
        setEntries((before) => applyEvent(before, event));
        if (event.type === "done") messages.current = event.messages;
        if (event.type === "done" || event.type === "error") return;
      }
      throw new Error("The reply was cut off.");
    } catch (error) {
      const { message, hint } = error as ChatError;
      add(
        controller.signal.aborted
          ? { type: "note", text: "Stopped. A call that was sent may still take effect." }
          : { type: "error", message, hint },
      );
    } finally {
      setRunning(undefined);
    }
  };

  function clear(): void {
    messages.current = [];
    setEntries([]);
  }
  return { entries, busy: running !== undefined, say, stop: () => running?.abort(), clear };
}
