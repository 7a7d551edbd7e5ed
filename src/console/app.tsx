import { type ComponentType, lazy, type ReactNode, Suspense } from "react";
import { Redirect, Route, Switch, useLocation } from "wouter";
import { useMe } from "./data/queries.ts";
import { Access } from "./pages/access.tsx";
import { Approvals } from "./pages/approvals.tsx";
import { Calls } from "./pages/calls/list.tsx";
import { ReceiptPage } from "./pages/calls/receipt.tsx";
import { Unresolved } from "./pages/calls/unresolved.tsx";
import { Connectors } from "./pages/connectors/list.tsx";
import { Drift } from "./pages/drift.tsx";
import { History } from "./pages/history.tsx";
import { Holds } from "./pages/holds.tsx";
import { Keys } from "./pages/keys.tsx";
import { Overview } from "./pages/overview/overview.tsx";
import { Chat } from "./pages/playground/chat.tsx";
import { ProviderPage } from "./pages/providers/detail.tsx";
import { Providers } from "./pages/providers/list.tsx";
import { Runs } from "./pages/runs.tsx";
import { SignedIn, SignIn } from "./pages/sign-in.tsx";
import { Unused } from "./pages/unused.tsx";
import { Dialogs } from "./parts/dialog.tsx";
import { Page } from "./parts/page.tsx";
import { Shell } from "./parts/shell.tsx";
import { Boundary, Empty, Loaded, Loading, Problem } from "./parts/states.tsx";

function lazyPage<Name extends string>(
  name: Name,
  load: () => Promise<Record<NoInfer<Name>, ComponentType>>,
): ComponentType {
  return lazy<ComponentType>(async () => ({ default: (await load())[name] }));
}

// These load on first use, to keep the first page small. The playground needs a form library that is nearly as
// large as the rest of the console, and the others need the YAML library to show tool definitions.
const Playground = lazyPage("Playground", () => import("./pages/playground/playground.tsx"));
const ConnectorPage = lazyPage("ConnectorPage", () => import("./pages/connectors/detail.tsx"));
const ConnectPage = lazyPage("ConnectPage", () => import("./pages/wizard/wizard.tsx"));
const EditPage = lazyPage("EditPage", () => import("./pages/wizard/wizard.tsx"));
const RefreshPage = lazyPage("RefreshPage", () => import("./pages/wizard/refresh.tsx"));

// The server must know the first segment of each: see src/api/console/pages.ts.
const FOR_ANYBODY: Record<string, ComponentType> = {
  "/playground": Playground,
  "/chat": Chat,
  "/approvals": Approvals,
  "/runs": Runs,
};
const FOR_ADMINS: Record<string, ComponentType> = {
  "/": Overview,
  "/connectors": Connectors,
  "/connect": ConnectPage,
  "/connectors/:name": ConnectorPage,
  "/connectors/:name/edit": EditPage,
  "/connectors/:name/refresh": RefreshPage,
  "/providers": Providers,
  "/providers/:id": ProviderPage,
  "/access": Access,
  "/access/unused": Unused,
  "/drift": Drift,
  "/keys": Keys,
  "/unresolved": Unresolved,
  "/holds": Holds,
  "/history": History,
  "/calls": Calls,
  "/calls/:id": ReceiptPage,
};

const BROKEN = { message: "This page could not be shown.", hint: "The server may have been upgraded." };

function Forbidden(): ReactNode {
  return (
    <Page title="For administrators">
      <Empty title="Only an administrator can see this page.">
        You can use the playground, and decide on approvals.
      </Empty>
    </Page>
  );
}

function Pages({ admin }: { admin: boolean }): ReactNode {
  return (
    <Switch>
      {!admin && (
        <Route path="/">
          <Redirect to="/playground" replace />
        </Route>
      )}
      {Object.entries({ ...FOR_ANYBODY, ...FOR_ADMINS }).map(([path, Content]) => (
        <Route key={path} path={path}>
          {admin || path in FOR_ANYBODY ? <Content /> : <Forbidden />}
        </Route>
      ))}
      <Route>
        <Page title="Not found">
          <Empty title="There is no page at this address." />
        </Page>
      </Route>
    </Switch>
  );
}

export function App(): ReactNode {
  const me = useMe();
  const [path] = useLocation();
  if (path === "/signed-in") return <SignedIn />;
  if (!me.data) return <Loaded query={me}>{() => <SignIn />}</Loaded>;
  return (
    <Dialogs key={me.data.subject}>
      <Shell me={me.data}>
        <Boundary key={path} fallback={<Problem error={BROKEN} retry={() => location.reload()} />}>
          <Suspense fallback={<Loading />}>
            <Pages admin={me.data.admin} />
          </Suspense>
        </Boundary>
      </Shell>
    </Dialogs>
  );
}
