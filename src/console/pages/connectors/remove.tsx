import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { ActionButton } from "../../components/dialog.tsx";
import { type FormValues, ReasonField } from "../../components/fields.tsx";
import { ProposalPreview, showProposal } from "../../components/proposal.tsx";
import { QueryView } from "../../components/states.tsx";
import { api } from "../../data/api.ts";

/** The dialog refetches every query after a failure, so a removal that is out of date is then previewed afresh. */
function RemovalPreview({ connector }: { connector: string }): ReactNode {
  const preview = useQuery({
    queryKey: ["removal", connector],
    async queryFn() {
      const { digest: sourceDigest } = await api.connectorSource({ connector });
      return { sourceDigest, proposal: await api.connectorRemove({ connector, sourceDigest, dryRun: true }) };
    },
    gcTime: 0,
    refetchInterval: false,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
  return (
    <QueryView query={preview}>
      {({ sourceDigest, proposal }) => (
        <>
          <input type="hidden" name="sourceDigest" value={sourceDigest} />
          <ProposalPreview proposal={proposal} />
        </>
      )}
    </QueryView>
  );
}

export function RemoveButton({ connector }: { connector: string }): ReactNode {
  async function propose({ sourceDigest, allowPrune, reason }: FormValues): Promise<ReactNode> {
    if (!sourceDigest) throw new Error("Nothing was proposed: what would be removed has not been shown yet.");
    return showProposal(
      await api.connectorRemove({ connector, sourceDigest, allowPrune: Boolean(allowPrune), reason }),
    );
  }
  return (
    <ActionButton label="Remove" title={`Remove ${connector}`} confirm="Propose" danger run={propose}>
      <p>
        This proposes a commit that removes it, with its Review and its Grants. Calls go on until that is
        merged.
      </p>
      <ReasonField optional />
      <RemovalPreview connector={connector} />
    </ActionButton>
  );
}
