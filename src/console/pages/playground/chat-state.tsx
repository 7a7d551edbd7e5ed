// Keeps the chat above the routes, so that it goes on while its person looks at other pages. It is only in memory,
// and ends with the session.
import { createContext, type Dispatch, type ReactNode, type SetStateAction, use, useState } from "react";
import { type Conversation, useConversation } from "./conversation.ts";

interface ChatState extends Conversation {
  /** The message that is being typed. */
  draft: string;
  setDraft: Dispatch<SetStateAction<string>>;
  /** The names of the tools that the model may use. */
  chosen: Set<string>;
  setChosen(chosen: Set<string>): void;
}

const ChatContext = createContext<ChatState | undefined>(undefined);

export function ChatProvider({ children }: { children: ReactNode }): ReactNode {
  const [draft, setDraft] = useState("");
  const [chosen, setChosen] = useState(new Set<string>());
  return (
    <ChatContext value={{ ...useConversation(), draft, setDraft, chosen, setChosen }}>{children}</ChatContext>
  );
}

export function useChat(): ChatState {
  return use(ChatContext) as ChatState;
}
