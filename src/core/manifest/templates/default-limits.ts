// A template's default limits. They are merged into the Connector's `spec.limits`, so that whatever reads limits
// honours them, a broker of an earlier release included.
import { type ConnectorLimits, DEFAULT_LIMITS, limitAmount, STRICT_LIMITS } from "../limits.ts";
import type { Connector, Manifest } from "../manifest.ts";

type WrittenLimits = Connector["spec"]["limits"];

function filterLimits(
  limits: WrittenLimits,
  keep: (name: keyof ConnectorLimits, amount: number | undefined) => boolean,
): WrittenLimits {
  return Object.fromEntries(
    Object.entries(limits).filter(([name, written]) =>
      keep(name as keyof ConnectorLimits, limitAmount(written)),
    ),
  );
}

/**
 * The Connector's `own` limits over the template's, and the fields that the template has set. An own limit that
 * repeats toolgrant's default is kept only if it overrides one of the template's.
 */
export function mergeLimits(
  own: WrittenLimits,
  template: WrittenLimits = {},
): { limits: WrittenLimits; sets: string[] } {
  const inherited = filterLimits(template, (name) => own[name] === undefined);
  const kept = filterLimits(own, (name, amount) => amount !== DEFAULT_LIMITS[name] || name in template);
  return { limits: { ...inherited, ...kept }, sets: Object.keys(inherited).map((name) => `limits.${name}`) };
}

/** The limits that the Connector did not get from its template. */
export function ownLimits({ spec }: Connector): WrittenLimits {
  return filterLimits(spec.limits, (name) => !spec.terms?.sets?.includes(`limits.${name}`));
}

/**
 * Under the strict profile a template can lower a limit, but not raise it. Its raised limits are ignored and are
 * no error, since whoever wrote the Connector did not ask for them.
 */
export function withoutRaisedTemplateLimits<Kind extends Manifest>(manifest: Kind): Kind {
  if (manifest.kind !== "Connector" || manifest.spec.template === undefined) return manifest;
  const own = ownLimits(manifest);
  const limits = filterLimits(
    manifest.spec.limits,
    (name, amount = 0) => name in own || amount <= STRICT_LIMITS[name],
  );
  return { ...manifest, spec: { ...manifest.spec, limits } };
}
