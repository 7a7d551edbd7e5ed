import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { handleSubmit, TextField } from "../components/fields.tsx";
import { Collapsible } from "../components/page.tsx";
import { Brand } from "../components/shell.tsx";
import { Banner, ErrorBanner, Loading } from "../components/states.tsx";
import { fetchJson } from "../data/api.ts";
import { hadSession, useAction } from "../data/queries.ts";

/** The `sessionStorage` key of the page to return to after signing in with an identity provider. */
const RETURN_URL_KEY = "wanted";

function SignInLayout({ children }: { children: ReactNode }): ReactNode {
  useEffect(() => {
    document.title = "Sign in · toolgrant";
  }, []);
  return (
    <main className="sign-in">
      <Brand />
      <div className="card stack">
        <h1>Sign in</h1>
        {children}
      </div>
    </main>
  );
}

/** Shown until the server has said who is signed in. */
export function StartingPage({ error, retry }: { error: Error | null; retry(): void }): ReactNode {
  if (!error) return <Loading />;
  return (
    <main className="sign-in">
      <Brand />
      <ErrorBanner error={error} retry={retry} />
    </main>
  );
}

async function redirectToIssuer(issuer: string): Promise<void> {
  const { url } = await fetchJson<{ url: string }>("/auth/start", { issuer });
  sessionStorage.setItem(RETURN_URL_KEY, location.href);
  location.assign(url);
}

/** Why the person is here, if a link has brought them. The address is not quoted, since anybody can make one. */
function describePurpose(): string | undefined {
  if (hadSession()) return "Your session has ended. Sign in again to return to this page.";
  if (location.pathname === "/connected")
    return "One step is left. Sign in as the person who began this login, or with the key that did.";
  if (location.pathname.startsWith("/connections/"))
    return "To connect your account, sign in as you did in your agent.";
  if (location.pathname.startsWith("/request/"))
    return "To ask for access, sign in as you did in your agent.";
  if (location.pathname.startsWith("/approvals/")) return "Sign in to see this request for approval.";
  return undefined;
}

export function SignInPage(): ReactNode {
  const { data, error, isFetched } = useQuery({
    queryKey: ["issuers"],
    queryFn: () => fetchJson<{ issuers: string[] }>("/auth/issuers"),
  });
  const issuers = data?.issuers ?? [];
  const withIssuer = useAction({ mutationFn: redirectToIssuer });
  // Reloading the page clears the key from memory, along with anything that an earlier session had fetched.
  const withKey = useAction({
    mutationFn: (key: string) => fetchJson("/auth/key", { key }),
    onSuccess: () => location.reload(),
  });
  // The key's field takes the focus only if it is the one way to sign in, so wait for the Issuers.
  if (!isFetched) return <Loading />;
  const purpose = describePurpose();
  return (
    <SignInLayout>
      {purpose && <Banner>{purpose}</Banner>}
      {issuers.map((issuer) => (
        <button
          key={issuer}
          type="button"
          className="primary"
          aria-busy={withIssuer.isPending}
          onClick={() => withIssuer.mutate(issuer)}
        >
          Continue with {issuer}
        </button>
      ))}
      <ErrorBanner error={withIssuer.error ?? error} />
      {issuers.length > 0 && <p className="or">or</p>}
      <form className="stack" onSubmit={handleSubmit(({ key = "" }) => withKey.mutate(key))}>
        <TextField
          label="API key"
          name="key"
          type="password"
          required
          autoFocus={issuers.length === 0}
          placeholder="tg_…"
        />
        <ErrorBanner error={withKey.error} />
        <button
          type="submit"
          className={issuers.length === 0 ? "primary" : undefined}
          aria-busy={withKey.isPending}
        >
          Sign in with a key
        </button>
      </form>
      <Collapsible summary="No key?">
        <small>
          An administrator can make you one. If you have just installed this server, make the first where it
          runs:
          <code>toolgrant key create --subject NAME --admin</code>
        </small>
      </Collapsible>
    </SignInLayout>
  );
}

const returnUrl = (): string => sessionStorage.getItem(RETURN_URL_KEY) ?? "/";

async function finishSignIn(): Promise<null> {
  await fetchJson("/auth/finish", { query: location.search || "?" });
  location.replace(returnUrl());
  sessionStorage.removeItem(RETURN_URL_KEY);
  return null;
}

/**
 * The page that the identity provider redirects back to. Its code can be used only once, so the query is
 * never refetched.
 */
export function SignInCallbackPage(): ReactNode {
  const { error } = useQuery({
    queryKey: ["finish"],
    queryFn: finishSignIn,
    refetchInterval: false,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
  return (
    <SignInLayout>
      {error ? <ErrorBanner error={error} /> : <Loading />}
      {error && (
        <a className="button" href={returnUrl()}>
          Start again
        </a>
      )}
    </SignInLayout>
  );
}
