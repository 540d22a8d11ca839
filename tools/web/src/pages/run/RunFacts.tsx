import type { Definition, Run } from "../../api/types";
import { dollars, moment } from "../../lib/format";
import { triggerOf } from "../../lib/triggers";
import { CopyButton } from "../../ui/Copy";
import { Facts, Meter } from "../../ui/Page";
import { Elapsed } from "../../ui/Time";

function Spend({ spent, cap }: { spent: number; cap?: number }) {
  if (cap === undefined) return <>{dollars(spent)}</>;
  return (
    <>
      {dollars(spent)} <span class="muted">of {dollars(cap)}</span>
      <Meter label="Spend against the cap" value={spent} most={cap} />
    </>
  );
}

export function RunFacts({ run, definition }: { run: Run; definition?: Definition }) {
  const { automation, trigger, thread_id, retry_of } = run;
  const { type } = trigger;
  const autopilot = definition?.stimulus?.autopilot;
  const label = type === "call" ? "Called by another run" : triggerOf({ type, autopilot }).label;
  return (
    <section class="aside" aria-label="About the run">
      <Facts
        facts={[
          ["Spend", <Spend key="spend" spent={run.cost_usd} cap={definition?.budget?.cost_usd} />],
          ["Duration", <Elapsed key="duration" of={run} />],
          ["Created", moment(run.created_at)],
          ["Trigger", trigger.event ? `${label}: ${trigger.event}` : label],
          [
            "Version",
            automation && (
              <a key="version" href={`/automations/${automation}/versions`}>
                Version {run.version}
              </a>
            ),
          ],
          [
            "Thread",
            thread_id && (
              <a key="thread" href={`/threads/${thread_id}`}>
                Open the thread
              </a>
            ),
          ],
          [
            "Retry of",
            retry_of && (
              <a key="retry" href={`/runs/${retry_of}`}>
                The earlier run
              </a>
            ),
          ],
          [
            "Id",
            <span key="id" class="status">
              <code class="clipped">{run.id}</code>
              <CopyButton text={run.id} label="Copy the run's id" />
            </span>,
          ],
        ]}
      />
    </section>
  );
}
