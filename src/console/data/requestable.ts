import type { UseQueryResult } from "@tanstack/react-query";
import type { OutputOf } from "../../sdk/index.ts";
import { useOperation } from "./queries.ts";

/** A Grant that the person may ask for, with their open requests. */
export type Requestable = NonNullable<OutputOf<"my_access">["requestable"]>[number];

/** Every page of `my_access` has all of `requestable`, so this asks for the smallest. */
export function useRequestable(pollInterval?: number): UseQueryResult<OutputOf<"my_access">> {
  return useOperation("my_access", { limit: 1 }, { pollInterval });
}
