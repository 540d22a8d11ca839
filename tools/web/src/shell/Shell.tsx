import { useLocation } from "preact-iso/router";
import { useErrorBoundary, useState } from "preact/hooks";
import { Button } from "../ui/Button";
import { Confirmations } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { Toasts } from "../ui/Toasts";
import { Palette } from "./Palette";
import { Routes } from "./Routes";
import { ShortcutList, useShortcuts } from "./shortcuts";
import { Sidebar } from "./Sidebar";

function GuardedRoutes() {
  const [error] = useErrorBoundary((thrown) => console.error(thrown)) as [
    Error | undefined,
    unknown,
  ];
  if (!error) return <Routes />;
  return (
    <Page title="Something went wrong">
      <Notice tone="bad" actions={<Button onClick={() => location.reload()}>Reload</Button>}>
        {error.message}
      </Notice>
    </Page>
  );
}

export function Shell() {
  const { path } = useLocation();
  const [dialog, setDialog] = useState<"palette" | "shortcuts" | null>(null);
  const close = () => setDialog(null);
  useShortcuts(setDialog);
  return (
    <div class="shell">
      <a class="skip-link" href="#main">
        Skip to the page
      </a>
      <Sidebar onOpen={setDialog} />
      <main id="main" tabIndex={-1}>
        <GuardedRoutes key={path.split("/", 2)[1]} />
      </main>
      {dialog === "palette" && <Palette onClose={close} />}
      {dialog === "shortcuts" && <ShortcutList onClose={close} />}
      <Confirmations />
      <Toasts />
    </div>
  );
}
