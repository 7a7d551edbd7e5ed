import type { ReactNode } from "react";
import { ServerMessage } from "./text.tsx";

/** What an answer about access assumes, or cannot know. */
export function Caveats({ caveats }: { caveats: readonly { message: string }[] }): ReactNode {
  if (caveats.length === 0) return null;
  return (
    <ul className="stack tight muted" aria-label="Bear in mind">
      {caveats.map(({ message }) => (
        <li key={message}>
          <ServerMessage>{message}</ServerMessage>
        </li>
      ))}
    </ul>
  );
}
