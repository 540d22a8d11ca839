import { Activity } from "lucide-preact";
import { api } from "../../api/client";
import type { Automation } from "../../api/types";
import { plural } from "../../lib/format";
import { useQueryValue } from "../../lib/hooks";
import { useCan } from "../../lib/session";
import { triggerKind, type TriggerKind } from "../../lib/triggers";
import { Button, LinkButton } from "../../ui/Button";
import { confirm } from "../../ui/Dialog";
import { Empty } from "../../ui/Notice";
import { toast } from "../../ui/Toasts";
import { RunList, StatusFilter } from "../runs/RunList";

const FIRST_RUN: Record<TriggerKind, string> = {
  on_demand: "It runs when somebody starts it.",
  schedule: "The first comes at its next scheduled time.",
  continuous: "The first comes one interval after it was saved.",
  webhook: "Each delivery to its webhook that passes the filter starts one.",
  event: "Each event of its connector that passes the filter starts one.",
  form: "Each time its form is sent, one starts.",
  chat: "Each message in its chat starts one.",
  poll: "Each new item in its list starts one.",
  mcp: "Each call of one of its tools starts one.",
  autopilot: "One starts when a check finds something to act on.",
};

function BulkButton({ automation, status }: { automation: string; status: string }) {
  const verb = status === "failed" ? "Retry" : "Cancel";
  const action = async () => {
    const post = verb === "Retry" ? api.post : api.postAnew;
    const { count } = await post<{ count: number }>(`/v1/runs/${verb.toLowerCase()}`, {
      automation,
      status,
    });
    toast(`${verb === "Retry" ? "Retried" : "Cancelled"} ${plural(count, "run")}.`);
  };
  const text =
    verb === "Retry"
      ? "Each failed run that has not been retried starts again, on the current version."
      : "Every run of this automation with this status is cancelled, on all pages.";
  return (
    <Button
      onClick={() =>
        confirm({ title: `${verb} all these runs?`, text, verb: `${verb} them`, action })
      }
    >
      {verb} all
    </Button>
  );
}

export function AutomationRuns({ automation: { name, stimulus } }: { automation: Automation }) {
  const [status, setStatus] = useQueryValue("status");
  const isMember = useCan("member");
  const kind = triggerKind(stimulus);
  const hasBulk = ["failed", "queued", "running", "waiting", "awaiting_approval"].includes(status);
  const empty = (
    <Empty
      icon={Activity}
      title="No runs yet"
      actions={
        kind === "webhook" &&
        isMember && (
          <LinkButton href={`/automations/${name}/webhook`}>See how to send one</LinkButton>
        )
      }
    >
      {FIRST_RUN[kind]}
    </Empty>
  );
  return (
    <>
      <div class="toolbar">
        <StatusFilter value={status} onChange={setStatus} />
        {isMember && hasBulk && <BulkButton automation={name} status={status} />}
      </div>
      <RunList automation={name} status={status} empty={empty} />
    </>
  );
}
