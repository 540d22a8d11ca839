import { v1 } from "../../api/client";
import { LIVE, useResource } from "../../api/resource";
import type { Automation } from "../../api/types";
import { count, dollars } from "../../lib/format";
import { useCan } from "../../lib/session";
import { stateOf } from "../../lib/state";
import { everyStep } from "../../lib/steps";
import { triggerKind, triggerOf } from "../../lib/triggers";
import { LinkButton } from "../../ui/Button";
import { Fault } from "../../ui/Fault";
import { Notice } from "../../ui/Notice";
import { Facts, type Link, Page, PendingPage, Tabs } from "../../ui/Page";
import { Reason } from "../../ui/Reason";
import { Status } from "../../ui/Status";
import { Time } from "../../ui/Time";
import { WaitingApprovals } from "../approvals/WaitingApprovals";
import { Checks } from "../autopilot/Checks";
import { Memory } from "../autopilot/Memory";
import { Messages } from "../autopilot/Messages";
import { AutomationActions, ResumeButton } from "./AutomationActions";
import { AutomationRuns } from "./AutomationRuns";
import { Deliveries } from "./Deliveries";
import { Outline } from "./Outline";
import { PageAddressCard } from "./PageAddress";
import { FailedPoll, PollTab } from "./PollTab";
import { StateTab } from "./StateTab";
import { Trust } from "./Trust";
import { Versions } from "./Versions";
import { WebhookTab } from "./WebhookTab";

const PARENTS: Link[] = [["/automations", "Automations"]];

const TABS = {
  Checks,
  Memory,
  Messages,
  Runs: AutomationRuns,
  Deliveries,
  Webhook: WebhookTab,
  Poll: PollTab,
  Connect: WebhookTab,
  Steps: Outline,
  State: StateTab,
  Trust,
  Versions,
};
type TabName = keyof typeof TABS;

function tabsOf(
  automation: Automation,
  isMember: boolean,
  asked?: string,
): [TabName, ...TabName[]] {
  const kind = triggerKind(automation.stimulus);
  // State outlives the steps that wrote it, so its address always works.
  const hasState =
    asked === "state" || everyStep(automation).some((one) => one.usesState || one.hasOnceKeys);
  const always: TabName[] = ["Steps", ...(hasState ? ["State" as const] : []), "Trust", "Versions"];
  if (kind === "autopilot") return ["Checks", "Memory", "Messages", "Runs", ...always];
  if (kind === "poll") return ["Runs", "Poll", "Deliveries", ...always];
  if (kind === "mcp" && isMember) return ["Runs", "Deliveries", "Connect", ...always];
  if (kind === "webhook" && isMember) return ["Runs", "Deliveries", "Webhook", ...always];
  return kind === "on_demand" ? ["Runs", ...always] : ["Runs", "Deliveries", ...always];
}

function Figures({ automation: { stats, stimulus, next_run_at } }: { automation: Automation }) {
  return (
    <Facts
      look="figures"
      facts={[
        ["Runs, 7 days", count(stats.runs)],
        [
          "Success rate, 7 days",
          stats.success_rate === null ? "–" : `${Math.floor(stats.success_rate * 1000) / 10}%`,
        ],
        ["Quiet checks, 7 days", stimulus.autopilot && count(stats.quiet_checks)],
        ["Failed checks, 7 days", stimulus.autopilot && count(stats.failed_checks ?? 0)],
        ["Cost, all time", dollars(stats.cost_usd)],
        [
          stimulus.autopilot ? "Next check" : stimulus.type === "poll" ? "Next poll" : "Next run",
          next_run_at && <Time key="next" of={next_run_at} />,
        ],
      ]}
    />
  );
}

function Heading({ automation }: { automation: Automation }) {
  const { icon: Icon, label } = triggerOf(automation.stimulus);
  return (
    <div class="heading">
      <span class="tile large">
        <Icon />
      </span>
      <div class="grow">
        <div class="row">
          <span class="title">{automation.title}</span>
          <span class="pill">
            <Status of={stateOf(automation)} />
          </span>
        </div>
        <p class="muted">{automation.description ?? `${label} · ${automation.name}`}</p>
      </div>
    </div>
  );
}

function FailedCheck({ automation: { last_check: check } }: { automation: Automation }) {
  if (check?.outcome !== "failed") return null;
  return (
    <Notice
      tone="bad"
      title="Its last check failed, so it may have missed something"
      actions={<LinkButton href={`/runs/${check.id}`}>See why</LinkButton>}
    >
      <p class="prose">
        <Reason text={check.reason} />
      </p>
    </Notice>
  );
}

export function AutomationPage({ name, tab }: { name: string; tab?: string }) {
  const isMember = useCan("member");
  const resource = useResource<Automation>(v1`/automations/${name}`, LIVE);
  const automation = resource.data;
  if (!automation) return <PendingPage of={resource} title={name} parents={PARENTS} />;

  const tabs = tabsOf(automation, isMember, tab);
  const current = tabs.find((one) => one.toLowerCase() === tab) ?? tabs[0];
  const hrefOf = (one: TabName) => `/automations/${name}/${one.toLowerCase()}`;
  const Tab = TABS[current];
  return (
    <Page
      title={automation.title}
      parents={PARENTS}
      actions={isMember && <AutomationActions automation={automation} />}
    >
      <Heading automation={automation} />
      <Fault of={automation} />
      <FailedCheck automation={automation} />
      {isMember && automation.stimulus.access && <PageAddressCard automation={automation} />}
      <FailedPoll automation={automation} />
      {automation.state === "goal_met" && (
        <Notice
          tone="good"
          title="It has met its goal, and checks no more"
          actions={isMember && <ResumeButton name={name} />}
        >
          <p>Done when: {automation.stimulus.autopilot?.done_when ?? "–"}</p>
        </Notice>
      )}
      {automation.state === "paused" && (
        <Notice
          title="It starts nothing by itself while paused"
          actions={isMember && <ResumeButton name={name} />}
        />
      )}
      <Figures automation={automation} />
      {automation.stimulus.autopilot && <WaitingApprovals filter={{ automation: name }} />}
      <Tabs
        label="Automation"
        tabs={tabs.map((one) => [hrefOf(one), one])}
        current={hrefOf(current)}
      />
      <Tab key={automation.id} automation={automation} />
    </Page>
  );
}
