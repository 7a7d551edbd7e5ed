import type { Standing } from "../catalog/observation.ts";
import type { Limits } from "../manifest/limits.ts";
import type {
  ArgumentRule,
  Connector,
  Grant,
  Issuer,
  Project,
  Review,
  ReviewedTool,
} from "../manifest/manifest.ts";
import type { Repository } from "../manifest/repository.ts";
import type { Guards } from "./terms.ts";

/** One agent task. */
export interface RunScope {
  id: string;
  project: string;
  /** Only a Test may leave it out. */
  repository: Repository | undefined;
  role: string;
  stage: string;
  campaign?: string | undefined;
  /** The run that started it. */
  parent?: Caller | undefined;
}

export interface Caller {
  subject: string;
  groups: readonly string[];
  /** Passes a provider's groups, unless it is a run. It needs Grants like anyone else. */
  admin?: boolean | undefined;
  /** The Issuer whose token it, or its dispatcher, came with. */
  issuer?: string | undefined;
  run?: RunScope | undefined;
}

/** An argument rule, and the dotted path of the argument that it is about. */
export interface PermitRule {
  path: string;
  rule: ArgumentRule;
}

/** What one Grant says about one tool. */
export interface Permit extends Guards {
  /** Its `to.roles` are only those that have the capability. */
  grant: Grant;
  /** The Grant's rules and the tool entry's own. All must hold, so a path may appear twice. */
  rules: readonly PermitRule[];
  /** Epoch milliseconds from which it no longer allows anything; `Infinity` if it never expires. */
  expiresAt: number;
}

export interface ToolPolicy {
  connector: ConnectorPolicy;
  /** The upstream's name for it. */
  name: string;
  /** Its name at `/mcp`. */
  exposedName: string;
  reviewed: ReviewedTool;
  /** Sorted by Grant name. */
  permits: readonly Permit[];
}

export interface ConnectorPolicy {
  name: string;
  manifest: Connector;
  limits: Limits;
  review?: { manifest: Review; digest: string };
  tools: ReadonlyMap<string, ToolPolicy>;
}

/** One set of manifests, indexed for deciding. */
export interface Policy {
  connectors: ReadonlyMap<string, ConnectorPolicy>;
  byExposedName: ReadonlyMap<string, ToolPolicy>;
  projects: ReadonlyMap<string, Project>;
  issuers: ReadonlyMap<string, Issuer>;
}

/** Everything that a decision depends on: the manifests, and what git does not hold. */
export interface Snapshot {
  policy: Policy;
  /** For a run: the manifests that it was started in, which must allow its calls too. */
  frozen?: Policy | undefined;
  /** Hold targets, such as `grant/payments`. */
  holds: ReadonlySet<string>;
  standing(tool: ToolPolicy): Standing;
  /** The label of the revision that this connector's calls use, if it has a credential. */
  credentialRevision(connector: ConnectorPolicy): string | undefined;
}
