import { Compass } from "lucide-preact";
import { useLocation } from "preact-iso/router";
import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { ApprovalPage, Inbox } from "../pages/approvals/Inbox";
import { AutomationPage } from "../pages/automation/AutomationPage";
import { AutomationList } from "../pages/automations/AutomationList";
import { ExamplesPage } from "../pages/automations/Examples";
import { AutopilotPage } from "../pages/autopilot/AutopilotPage";
import { ConsolePage } from "../pages/console/ConsolePage";
import { CostPage } from "../pages/cost/CostPage";
import { LibraryPage } from "../pages/library/LibraryPage";
import { RunPage } from "../pages/run/RunPage";
import { RunsPage } from "../pages/runs/RunsPage";
import { SettingsPage } from "../pages/settings/SettingsPage";
import { ThreadList } from "../pages/threads/ThreadList";
import { ThreadPage } from "../pages/threads/ThreadPage";
import { LinkButton } from "../ui/Button";
import { lazily } from "../ui/lazily";
import { Empty } from "../ui/Notice";
import { Page } from "../ui/Page";

const EditorPage = lazily(async () => (await import("../pages/editor/EditorPage")).EditorPage);

type Names = Partial<Record<string, string>>;

const ROUTES: [pattern: string, page: (names: Names) => VNode][] = [
  ["/", () => <AutomationList />],
  ["/automations", () => <AutomationList />],
  [
    "/automations/:name/:tab?",
    ({ name = "", tab }) => <AutomationPage key={name} name={name} tab={tab} />,
  ],
  ["/examples", () => <ExamplesPage />],
  ["/new/:kind", ({ kind = "" }) => <EditorPage key={kind} kind={kind} />],
  [
    "/edit/:kind/:name",
    ({ kind = "", name }) => <EditorPage key={`${kind}/${name}`} kind={kind} name={name} />,
  ],
  ["/runs", () => <RunsPage />],
  ["/runs/:id", ({ id = "" }) => <RunPage key={id} id={id} />],
  ["/approvals", () => <Inbox />],
  ["/approvals/:id", ({ id = "" }) => <ApprovalPage key={id} id={id} />],
  ["/autopilot", () => <AutopilotPage />],
  ["/threads", () => <ThreadList />],
  ["/threads/:id", ({ id = "" }) => <ThreadPage key={id} id={id} />],
  ["/library", () => <LibraryPage />],
  ["/cost", () => <CostPage />],
  ["/settings/:tab?", ({ tab }) => <SettingsPage tab={tab} />],
  ["/console", () => <ConsolePage />],
];

/** `:name` stands for one segment, and `:name?` for one or none. */
function match(pattern: string, path: string): Names | null {
  const source = pattern.replace(/\/:(\w+)(\??)/g, "(?:/(?<$1>[^/]+))$2");
  const found = new RegExp(`^${source}$`).exec(path);
  return found && { ...found.groups };
}

export function Routes() {
  const { path } = useLocation();
  useLayoutEffect(() => {
    document.getElementById("main")?.scrollTo(0, 0);
  }, [path]);
  for (const [pattern, page] of ROUTES) {
    const names = match(pattern, path);
    if (names) return page(names);
  }
  return (
    <Page title="Not found">
      <Empty
        icon={Compass}
        title="There is no such page"
        actions={<LinkButton href="/">Go to the automations</LinkButton>}
      />
    </Page>
  );
}
