// Explains the mistakes that come from writing a Sink like a Connector, or from guessing a record's type. For these,
// the list of what is allowed would not help, and the closest name would mislead.
import { type FieldPath, fieldName } from "../diagnostics.ts";

/** Each pattern is for `KIND FIELD`, followed by `: VALUE` if it is the value that is refused. */
const HINTS: [RegExp, string][] = [
  [
    /^Sink spec\.auth\.type: oauth2?$/i,
    "cannot be oauth2: a Sink gets no tokens. Use bearer or header, with a token that the receiver has issued.",
  ],
  [
    /^Sink spec\.auth\.type: basic$/i,
    "cannot be basic. Write type: bearer and scheme: Basic, and keep USER:PASSWORD in Base64 as the secret.",
  ],
  [
    /^Sink spec\.auth\.(revision|rotation)$/,
    "is not needed: a Sink rereads its secrets, so replacing one rotates it. Remove this.",
  ],
  [
    /^Sink spec\.auth\.(flow|issuer|clientId|scopes)$/,
    "is for oauth2, which a Sink does not have. Remove it.",
  ],
  [/^Sink spec\.auth\.per$/, "is only for a Connector. A Sink has one credential. Remove this."],
  [/^Sink spec\.enabled$/, "is only for a Connector. A Sink delivers until it is deleted. Remove this."],
  [
    /^Sink spec\.events\[\d+\]: calls?\.(denied|refused|allowed|completed|failed|unresolved)$/i,
    "is not a type. Every call gives call.finished, and where.outcomes chooses among them.",
  ],
  [
    /^Sink spec\.events\[\d+\]: approvals?\.(approved|granted|rejected|denied)$/i,
    "is not a type. Both answers to an approval give approval.decided.",
  ],
];

/** Words that follow the field's name, if there are any for this unknown field or invalid value. */
export function hintFor(kind: string, path: FieldPath, value?: string): string | undefined {
  const mistake = `${kind} ${fieldName(path)}${value === undefined ? "" : `: ${value}`}`;
  return HINTS.find(([pattern]) => pattern.test(mistake))?.[1];
}
