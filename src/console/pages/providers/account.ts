import { ownValue } from "../../../core/json.ts";

const ACCOUNT_LABELS: Record<string, string> = {
  no_auth: "None needed",
  api_key: "API key",
  custom_credential: "Its own credential",
  oauth2: "OAuth",
};

/** Names a provider's auth type. A newer server may have types that are not known here. */
export const describeAccount = (type: string): string => ownValue(ACCOUNT_LABELS, type) ?? type;
