import type { Problem } from "../../core/status/format.ts";
import type { UpstreamEndpoint } from "../../io/mcp/endpoint.ts";
import type { LeasedSession } from "../../io/mcp/exchange.ts";
import type { Upstreams } from "../../io/mcp/upstreams.ts";

/** A session that can send a call. Only its lease can release it. */
export type BorrowedSession = Pick<LeasedSession, "callOnce">;

/** Holds the one upstream session of a call, so that the pool neither evicts nor expires it. */
export interface SessionLease {
  /** Takes a session from the pool, with a handshake if need be. Gives up the session of an earlier attempt first. */
  open(
    endpoint: UpstreamEndpoint,
    owner: string,
  ): Promise<{ kind: "ready"; session: BorrowedSession } | { kind: "problem"; problem: Problem }>;
  release(): void;
}

export function createSessionLease(upstreams: Upstreams): SessionLease {
  let held: LeasedSession | undefined;

  function release(): void {
    held?.release();
    held = undefined;
  }

  return {
    async open(endpoint, owner) {
      release();
      const opened = await upstreams.prepare(endpoint, owner);
      if (opened.kind === "ready") held = opened.session;
      return opened;
    },
    release,
  };
}
