// A person's own page: what to do next, the set-up for their client, and all that is theirs.
import type { ReactNode } from "react";
import { Page } from "../../components/page.tsx";
import { useCurrentUser } from "../../data/queries.ts";
import { ApprovalsCard } from "./approvals.tsx";
import { CallsCard } from "./calls.tsx";
import { ConnectionsCard } from "./connections.tsx";
import { NextSteps } from "./next-steps.tsx";
import { RequestsCard } from "./requests.tsx";
import { SetupCard } from "./setup.tsx";
import { SignInsCard } from "./sign-ins.tsx";
import { ToolsCard } from "./tools.tsx";

export function HomePage(): ReactNode {
  const me = useCurrentUser().data;
  if (!me) return null;
  return (
    <Page title="Home" description="Your agents reach all of your tools through one URL.">
      <NextSteps me={me} />
      <SetupCard me={me} />
      <div className="columns">
        <ConnectionsCard />
        <ApprovalsCard me={me} />
      </div>
      <RequestsCard />
      <ToolsCard />
      <CallsCard />
      {me.keyId === null && <SignInsCard />}
    </Page>
  );
}
