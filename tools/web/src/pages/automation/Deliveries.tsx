import { FlaskConical, MailOpen, RotateCcw } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, previewed, v1, withQuery } from "../../api/client";
import { LIVE, useResource } from "../../api/resource";
import type { Automation, Delivery, Run } from "../../api/types";
import { moment, words } from "../../lib/format";
import { useNavigate, useQueryValue } from "../../lib/hooks";
import { useCan } from "../../lib/session";
import { Button } from "../../ui/Button";
import { CutValue } from "../../ui/CutValue";
import { Dialog } from "../../ui/Dialog";
import { Select } from "../../ui/fields";
import { Empty, Loaded } from "../../ui/Notice";
import { Facts } from "../../ui/Page";
import { Paged } from "../../ui/Paged";
import { Reason } from "../../ui/Reason";
import { Status } from "../../ui/Status";
import { RowTitle, Table } from "../../ui/Table";
import { Time } from "../../ui/Time";
import { RequestParts } from "./RequestParts";

const OUTCOMES = [
  "started",
  "filtered",
  "duplicate",
  "paused",
  "bad_signature",
  "bad_body",
  "skipped",
  "debounced",
];

function ReplayButtons({ id }: { id: string }) {
  const navigate = useNavigate();
  const replay = (dry_run: boolean) => async () => {
    const path = withQuery(v1`/deliveries/${id}/replay`, { dry_run });
    const run = await api.post<Run>(previewed(path));
    navigate(`/runs/${run.id}`);
  };
  return (
    <div class="row">
      <span class="muted grow own-line">
        A replay skips the filter, and runs the current version.
      </span>
      <Button icon={FlaskConical} action={replay(true)}>
        Dry run
      </Button>
      <Button tone="primary" icon={RotateCcw} action={replay(false)}>
        Replay
      </Button>
    </div>
  );
}

function DeliveryDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const isMember = useCan("member");
  const resource = useResource<Delivery>(previewed(v1`/deliveries/${id}`));
  return (
    <Dialog title="Delivery" kind="wide" onClose={onClose}>
      <Loaded of={resource}>
        {({ outcome, reason, time, event, run_id, payload, headers, query, replayable }) => (
          <>
            <Facts
              facts={[
                ["Outcome", <Status key="outcome" of={outcome} />],
                ["Reason", reason && <Reason text={reason} />],
                ["Received", moment(time)],
                ["Event", event],
                [
                  "Run",
                  run_id && (
                    <a key="run" href={`/runs/${run_id}`}>
                      {run_id}
                    </a>
                  ),
                ],
              ]}
            />
            {payload === undefined || payload === null ? (
              <p class="muted">No payload was kept.</p>
            ) : (
              <CutValue of={payload} cut={resource.data?.payload_cut} />
            )}
            <RequestParts headers={headers} query={query} />
            {isMember && replayable && <ReplayButtons id={id} />}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

export function Deliveries({ automation }: { automation: Automation }) {
  const [outcome, setOutcome] = useQueryValue("outcome");
  const [opened, setOpened] = useState<string>();
  const empty = (
    <Empty icon={MailOpen} title="No such deliveries in the last seven days">
      Each delivery and tick is listed here with what became of it, also when it started nothing.
    </Empty>
  );
  return (
    <>
      <div class="toolbar">
        <Select
          label="Outcome"
          value={outcome}
          onChange={setOutcome}
          options={[["", "Any outcome"], ...OUTCOMES.map((one) => [one, words(one)] as const)]}
        />
      </div>
      <Paged<Delivery>
        path={withQuery(v1`/automations/${automation.name}/deliveries`, { outcome })}
        every={LIVE}
        empty={empty}
      >
        {(deliveries) => (
          <Table
            label="Deliveries"
            rows={deliveries}
            keyOf={(one) => one.id}
            columns={[
              { label: "Outcome", cell: (one) => <Status of={one.outcome} /> },
              {
                label: "Reason",
                look: "main",
                cell: (one) => (
                  <RowTitle onOpen={() => setOpened(one.id)}>
                    <span class="plain">
                      <Reason text={one.reason ?? words(one.outcome)} />
                    </span>
                  </RowTitle>
                ),
              },
              {
                label: "Event",
                look: "extra",
                cell: (one) => <span class="muted">{one.event ?? words(one.type)}</span>,
              },
              { label: "Received", look: "number", cell: (one) => <Time of={one.time} /> },
            ]}
          />
        )}
      </Paged>
      {opened && <DeliveryDialog id={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
