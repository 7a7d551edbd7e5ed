import type { ReactNode } from "react";
import { CheckField } from "./fields.tsx";
import { Banner } from "./states.tsx";

/** For a dialog whose action would end the reader's own access. It cannot be sent until they agree. */
export function LockoutWarning({ children }: { children: string }): ReactNode {
  return (
    <>
      <div role="alert">
        <Banner tone="warn">{children}</Banner>
      </div>
      <CheckField label="I understand that I will be signed out" required />
    </>
  );
}
