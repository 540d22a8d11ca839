import { History, Inbox as InboxIcon } from "lucide-preact";
import { v1 } from "../../api/client";
import { LIVE, useResource } from "../../api/resource";
import type { Approval } from "../../api/types";
import { useQueryValue } from "../../lib/hooks";
import { Empty, Loaded } from "../../ui/Notice";
import { type Link, Page, Tabs } from "../../ui/Page";
import { Paged } from "../../ui/Paged";
import { Status } from "../../ui/Status";
import { RowTitle, Table } from "../../ui/Table";
import { Time } from "../../ui/Time";
import { ApprovalCard } from "./ApprovalCard";
import { outcomeOf } from "./Outcome";
import { SteadyCards } from "./SteadyCards";

const TABS: Link[] = [
  ["/approvals", "Waiting"],
  ["/approvals?show=all", "All"],
];

function Waiting() {
  const empty = (
    <Empty icon={InboxIcon} title="Nothing waits for a decision">
      When a step needs approval or a watcher has a question, it shows here with the exact action.
    </Empty>
  );
  return <SteadyCards path="/v1/approvals?status=pending" limit={20} empty={empty} />;
}

function All() {
  return (
    <Paged<Approval>
      path="/v1/approvals"
      every={2 * LIVE}
      empty={<Empty icon={History} title="Nothing has been asked yet" />}
    >
      {(approvals) => (
        <Table
          label="Approvals"
          rows={approvals}
          keyOf={(one) => one.id}
          columns={[
            {
              label: "Asked",
              look: "main",
              cell: (one) => (
                <RowTitle href={`/approvals/${one.id}`} detail={one.run_title}>
                  {one.message}
                </RowTitle>
              ),
            },
            { label: "Status", cell: (one) => <Status of={outcomeOf(one)} /> },
            {
              label: "By",
              look: "extra",
              cell: (one) => <span class="muted">{one.decided_by}</span>,
            },
            {
              label: "When",
              look: "number extra",
              cell: (one) => <Time of={one.decided_at ?? one.created_at} />,
            },
          ]}
        />
      )}
    </Paged>
  );
}

export function Inbox() {
  const [show] = useQueryValue("show");
  return (
    <Page title="Approvals" width="narrow">
      <Tabs label="Approvals" tabs={TABS} current={show ? "/approvals?show=all" : "/approvals"} />
      {show ? <All /> : <Waiting />}
    </Page>
  );
}

export function ApprovalPage({ id }: { id: string }) {
  const approval = useResource<Approval>(v1`/approvals/${id}`, LIVE);
  return (
    <Page title="Approval" parents={[["/approvals", "Approvals"]]} width="narrow">
      <Loaded of={approval}>{(one) => <ApprovalCard approval={one} />}</Loaded>
    </Page>
  );
}
