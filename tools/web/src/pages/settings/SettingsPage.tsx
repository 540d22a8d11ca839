import type { ComponentType } from "preact";
import type { Role } from "../../api/types";
import { hasRole, useSession } from "../../lib/session";
import { Page, Tabs } from "../../ui/Page";
import { Audit } from "./Audit";
import { Connectors } from "./Connectors";
import { General } from "./General";
import { Keys } from "./Keys";
import { Members } from "./Members";
import { Models } from "./Models";
import { Secrets } from "./Secrets";
import { Subscriptions } from "./Subscriptions";
import { Variables } from "./Variables";

const TABS: [name: string, reader: Role, content: ComponentType][] = [
  ["Workspace", "viewer", General],
  ["Models", "viewer", Models],
  ["Connectors", "viewer", Connectors],
  ["Variables", "viewer", Variables],
  ["Secrets", "member", Secrets],
  ["Members", "member", Members],
  ["Keys", "member", Keys],
  ["Subscriptions", "member", Subscriptions],
  ["Audit", "admin", Audit],
];

const hrefOf = (name: string) => `/settings/${name.toLowerCase()}`;

export function SettingsPage({ tab }: { tab?: string }) {
  const session = useSession();
  const tabs = TABS.filter(([, reader]) => hasRole(session, reader));
  const [current, , Content] = tabs.find(([name]) => name.toLowerCase() === tab) ?? [
    "Workspace",
    "viewer",
    General,
  ];
  return (
    <Page title="Settings">
      <Tabs
        label="Settings"
        tabs={tabs.map(([name]) => [hrefOf(name), name])}
        current={hrefOf(current)}
      />
      <Content />
    </Page>
  );
}
