import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { handleSubmit, TextField } from "../components/fields.tsx";
import { Brand } from "../components/shell.tsx";
import { ErrorBanner, Loading } from "../components/states.tsx";
import { fetchJson } from "../data/api.ts";

/** The `sessionStorage` key of the page to return to after signing in with an identity provider. */
const RETURN_URL_KEY = "wanted";

function SignInLayout({ children }: { children: ReactNode }): ReactNode {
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

async function redirectToIssuer(issuer: string): Promise<void> {
  const { url } = await fetchJson<{ url: string }>("/auth/start", { issuer });
  sessionStorage.setItem(RETURN_URL_KEY, location.href);
  location.assign(url);
}

export function SignInPage(): ReactNode {
  const { data, error } = useQuery({
    queryKey: ["issuers"],
    queryFn: () => fetchJson<{ issuers: string[] }>("/auth/issuers"),
  });
  const issuers = data?.issuers ?? [];
  const withIssuer = useMutation({ mutationFn: redirectToIssuer });
  // Reloading the page clears the key from memory, along with anything that an earlier session had fetched.
  const withKey = useMutation({
    mutationFn: (key: string) => fetchJson("/auth/key", { key }),
    onSuccess: () => location.reload(),
  });
  return (
    <SignInLayout>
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
        <TextField label="API key" name="key" type="password" required autoFocus placeholder="tg_…" />
        <ErrorBanner error={withKey.error} />
        <button
          type="submit"
          className={issuers.length === 0 ? "primary" : undefined}
          aria-busy={withKey.isPending}
        >
          Sign in with a key
        </button>
        <small>
          To make one: <code>toolgrant key create --subject NAME --admin</code>
        </small>
      </form>
    </SignInLayout>
  );
}

async function finishSignIn(): Promise<null> {
  await fetchJson("/auth/finish", { query: location.search || "?" });
  const returnUrl = sessionStorage.getItem(RETURN_URL_KEY) ?? "/";
  sessionStorage.removeItem(RETURN_URL_KEY);
  location.replace(returnUrl);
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
        <a className="button" href="/">
          Start again
        </a>
      )}
    </SignInLayout>
  );
}
