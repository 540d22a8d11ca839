import { Activity } from "lucide-preact";
import { useResource } from "../../api/resource";
import type { Automation, PageOf } from "../../api/types";
import { useQueryValue } from "../../lib/hooks";
import { LinkButton } from "../../ui/Button";
import { Select } from "../../ui/fields";
import { Empty } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { RunList, StatusFilter } from "./RunList";

export function AutomationFilter(choice: { value: string; onChange: (name: string) => void }) {
  const automations =
    useResource<PageOf<Automation>>("/v1/automations?limit=1000").data?.items ?? [];
  return (
    <Select
      {...choice}
      label="Automation"
      options={[
        ["", "All automations"],
        ...automations.map((one) => [one.name, one.title] as const),
      ]}
    />
  );
}

export function RunsPage() {
  const [status, setStatus] = useQueryValue("status");
  const [automation, setAutomation] = useQueryValue("automation");
  const empty = (
    <Empty
      icon={Activity}
      title="No runs yet"
      actions={<LinkButton href="/automations">Go to the automations</LinkButton>}
    >
      Each time an automation is triggered, a run keeps its steps, transcript and cost.
    </Empty>
  );
  return (
    <Page title="Runs">
      <div class="toolbar">
        <AutomationFilter value={automation} onChange={setAutomation} />
        <StatusFilter value={status} onChange={setStatus} />
      </div>
      <RunList automation={automation} status={status} empty={empty} />
    </Page>
  );
}
