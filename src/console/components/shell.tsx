// The frame around every page of a signed-in user: the sidebar, with its navigation and sign-out button.
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import { fetchJson } from "../data/api.ts";
import { type CurrentUser, useAction } from "../data/queries.ts";
import { formatQueueCount, useQueueCounts } from "../data/queue-counts.ts";
import icon from "../icon.svg";
import { ErrorBanner } from "./states.tsx";
import { EscapedText } from "./text.tsx";
import { ThemeButton } from "./theme.tsx";

type NavLink = [path: string, label: string];

const TRY_LINKS: NavLink[] = [
  ["playground", "Playground"],
  ["chat", "Chat"],
];
const USER_NAVIGATION: Record<string, NavLink[]> = {
  "": [["", "Home"]],
  Try: TRY_LINKS,
  Yours: [
    ["approvals", "Approvals"],
    ["runs", "Runs"],
  ],
};
const ADMIN_NAVIGATION: Record<string, NavLink[]> = {
  "": [["", "Overview"]],
  Govern: [
    ["connectors", "Connectors"],
    ["providers", "Providers"],
    ["access", "Access"],
    ["drift", "Drift"],
    ["keys", "Keys"],
  ],
  Respond: [
    ["approvals", "Approvals"],
    ["unresolved", "Unresolved"],
    ["holds", "Holds"],
  ],
  Audit: [
    ["calls", "Calls"],
    ["runs", "Runs"],
    ["history", "History"],
    ["sinks", "Sinks"],
  ],
  Yours: [["home", "Home"], ...TRY_LINKS],
};

/** The path of the link that a page belongs under. */
function sectionOf(path: string, admin: boolean): string {
  const first = path.split("/")[1] ?? "";
  if (["home", "connections", "connected", "request"].includes(first)) return admin ? "home" : "";
  return first === "connect" ? "connectors" : first;
}

export function Brand(): ReactNode {
  return (
    <span className="brand">
      <img src={icon} alt="" width={22} height={22} /> toolgrant
    </span>
  );
}

function Navigation({ admin, section }: { admin: boolean; section: string }): ReactNode {
  const { error: _, ...waiting } = useQueueCounts(admin);
  const counts = new Map(Object.entries(waiting));
  return (
    <nav aria-label="Console">
      {Object.entries(admin ? ADMIN_NAVIGATION : USER_NAVIGATION).map(([group, links]) => (
        <div key={group}>
          {group && <p>{group}</p>}
          {links.map(([path, label]) => (
            <Link key={path} href={`/${path}`} aria-current={path === section ? "page" : undefined}>
              {label}{" "}
              {Boolean(counts.get(path)) && (
                <span className="count">{formatQueueCount(counts.get(path) ?? 0)}</span>
              )}
            </Link>
          ))}
        </div>
      ))}
    </nav>
  );
}

export function Shell({ me, children }: { me: CurrentUser; children: ReactNode }): ReactNode {
  const [path] = useLocation();
  const [isMenuOpen, setMenuOpen] = useState(false);
  const main = useRef<HTMLElement>(null);
  const previousPath = useRef(path);
  const signOut = useAction({
    mutationFn: () => fetchJson("/auth/sign-out", {}),
    onSuccess() {
      // After going to another document, Back could bring this one out of the browser's cache, with all that was typed.
      history.pushState(null, "", "/");
      location.reload();
    },
  });
  // After navigating, move the focus and the scroll position to the top of the new page, as a page load
  // would.
  useEffect(() => {
    if (previousPath.current === path) return;
    previousPath.current = path;
    setMenuOpen(false);
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [path]);

  return (
    <div className="shell">
      <a className="skip" href="#main">
        Skip to content
      </a>
      <aside data-open={isMenuOpen}>
        <div className="row spread">
          <Brand />
          <button
            type="button"
            className="menu"
            aria-expanded={isMenuOpen}
            onClick={() => setMenuOpen(!isMenuOpen)}
          >
            Menu
          </button>
        </div>
        <Navigation admin={me.admin} section={sectionOf(path, me.admin)} />
        <footer>
          <p>
            <strong>
              <EscapedText>{me.subject}</EscapedText>
            </strong>
            <small>
              <EscapedText>{me.admin ? "Administrator" : me.groups.slice(0, 3).join(", ")}</EscapedText>
            </small>
          </p>
          <div className="row spread">
            <ThemeButton />
            <button type="button" className="quiet small" onClick={() => signOut.mutate()}>
              Sign out
            </button>
          </div>
        </footer>
      </aside>
      <main id="main" ref={main} tabIndex={-1}>
        <ErrorBanner error={signOut.error} />
        {children}
      </main>
    </div>
  );
}
