import { BookOpen, Plus, Workflow } from "lucide-preact";
import { LIVE } from "../../api/resource";
import type { Automation } from "../../api/types";
import { count } from "../../lib/format";
import { useCan } from "../../lib/session";
import { stateOf } from "../../lib/state";
import { triggerOf } from "../../lib/triggers";
import { LinkButton } from "../../ui/Button";
import { Empty } from "../../ui/Notice";
import { Page, Section } from "../../ui/Page";
import { Paged } from "../../ui/Paged";
import { Status } from "../../ui/Status";
import { RowTitle, Table } from "../../ui/Table";
import { Time } from "../../ui/Time";
import { RunStatus } from "../runs/RunStatus";
import { Examples } from "./Examples";

function Trigger({ of }: { of: Automation }) {
  const { icon: Icon, label } = triggerOf(of.stimulus);
  return (
    <span class="status">
      <Icon class="muted" />
      {label}
    </span>
  );
}

/** A check that failed after the last run is the later result. */
function LastResult({ of: { last_run: run, last_check: check } }: { of: Automation }) {
  const isCheck =
    check?.outcome === "failed" &&
    !(run && Date.parse(run.created_at) > Date.parse(check.created_at));
  const last = isCheck ? check : run;
  if (!last) return <span class="muted">No runs yet</span>;
  return (
    <span class="status">
      {"status" in last ? <RunStatus of={last} /> : <Status of="failing" />}
      <span class="muted">
        <Time of={last.created_at} />
      </span>
    </span>
  );
}

function FirstSteps({ canCreate }: { canCreate: boolean }) {
  return (
    <>
      <Empty
        icon={Workflow}
        title="No automations yet"
        actions={
          canCreate && (
            <LinkButton tone="primary" href="/new/automation?example=hello">
              Start with Hello
            </LinkButton>
          )
        }
      >
        An automation is a trigger, and a prompt or steps to run.{" "}
        {canCreate
          ? "Hello takes a webhook and asks for your approval. It needs no model."
          : "Once a member has made one, it shows here."}
      </Empty>
      {canCreate && (
        <Section title="Or begin from an example">
          <Examples />
        </Section>
      )}
    </>
  );
}

export function AutomationList() {
  const canCreate = useCan("member");
  const actions = canCreate && (
    <>
      <LinkButton tone="quiet" icon={BookOpen} href="/examples">
        Examples
      </LinkButton>
      <LinkButton tone="primary" icon={Plus} href="/new/automation">
        New automation
      </LinkButton>
    </>
  );
  return (
    <Page title="Automations" actions={actions}>
      <Paged<Automation>
        path="/v1/automations"
        every={2 * LIVE}
        limit={100}
        empty={<FirstSteps canCreate={canCreate} />}
      >
        {(automations) => (
          <Table
            label="Automations"
            rows={automations}
            keyOf={(one) => one.name}
            columns={[
              {
                label: "Name",
                look: "main",
                cell: (one) => (
                  <RowTitle href={`/automations/${one.name}`} detail={one.description ?? one.name}>
                    {one.title}
                  </RowTitle>
                ),
              },
              { label: "State", cell: (one) => <Status of={stateOf(one)} /> },
              { label: "Trigger", look: "extra", cell: (one) => <Trigger of={one} /> },
              {
                label: "Next run",
                look: "extra",
                cell: (one) => (
                  <span class="muted">
                    <Time of={one.next_run_at} />
                  </span>
                ),
              },
              { label: "Last result", look: "extra", cell: (one) => <LastResult of={one} /> },
              { label: "Runs, 7 days", look: "number extra", cell: (one) => count(one.stats.runs) },
            ]}
          />
        )}
      </Paged>
    </Page>
  );
}
