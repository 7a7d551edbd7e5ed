import type { ReviewedTool } from "../manifest/manifest.ts";

/** What model providers accept. */
export const LONGEST_EXPOSED_NAME = 64;

/** A tool's name at `/mcp`. Calls find their tool by looking this up, never by splitting it. */
export function exposedNameOf(connector: string, tool: string, reviewed: ReviewedTool): string {
  return reviewed.as ?? `${connector}__${tool.replace(/[^A-Za-z0-9_-]/gu, "_")}`;
}

/** By code unit, so that the order is the same in every locale. */
export function compareNames(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
