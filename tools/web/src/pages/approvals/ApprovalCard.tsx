import { v1 } from "../../api/client";
import { useResource } from "../../api/resource";
import type { Approval, Run, StepState } from "../../api/types";
import { revealHidden, words } from "../../lib/format";
import { Loaded, Notice } from "../../ui/Notice";
import { Status, Tag } from "../../ui/Status";
import { Time } from "../../ui/Time";
import { Fold, Value } from "../../ui/Value";
import { Findings } from "../autopilot/Findings";
import { Action } from "./Action";
import { Decision } from "./Decision";

const KINDS: Record<string, string> = {
  step: "Needs approval",
  tool_call: "Agent's tool call",
  in_doubt: "Write in doubt",
  question: "Question",
};
const EARLIER_STEPS = 3;

/** The last outputs before the step that asks, whose address may be as deep as `loop[3].send`. */
function earlierSteps(steps: StepState[], address: string): StepState[] {
  const asking = steps.findIndex(({ id }) => id === address.split("[")[0]);
  return steps
    .slice(0, asking)
    .filter(({ output }) => output !== null)
    .slice(-EARLIER_STEPS);
}

function Context({ approval: { run_id, step } }: { approval: Approval }) {
  const run = useResource<Run>(v1`/runs/${run_id}`);
  return (
    <Loaded of={run}>
      {({ stimulus, steps }) =>
        [
          ["The run's input", stimulus] as const,
          ...earlierSteps(steps, step).map(
            ({ id, output }) => [`Output of ${id}`, output] as const,
          ),
        ].map(([label, value]) => (
          <div key={label} class="field">
            <span class="muted small">{label}</span>
            <Value of={value} />
          </div>
        ))
      }
    </Loaded>
  );
}

function Origin({
  approval: { automation, run_id, run_title, step, kind },
}: {
  approval: Approval;
}) {
  return (
    <p class="muted origin">
      {automation && (
        <>
          <a href={`/automations/${automation}`}>{automation}</a> ·{" "}
        </>
      )}
      <a href={`/runs/${run_id}`}>{kind === "question" ? "What it looked at" : run_title}</a>
      {kind !== "question" && (
        <>
          {" "}
          · step <code>{step}</code>
        </>
      )}
    </p>
  );
}

function Outcome({
  approval: { status, decided_by, decided_at, comment },
}: {
  approval: Approval;
}) {
  return (
    <div class="approval-foot">
      <div class="row">
        <Status of={status} />
        <span class="muted">
          {decided_by && `by ${decided_by}, `}
          <Time of={decided_at} />
        </span>
      </div>
      {comment && <p class="prose">“{comment}”</p>}
    </div>
  );
}

export function ApprovalCard({ approval, isOnRun }: { approval: Approval; isOnRun?: boolean }) {
  const { kind, status, action, expires_at } = approval;
  const isPending = status === "pending";
  return (
    <article class="card approval" aria-label={KINDS[kind] ?? kind}>
      <div class="stack padded">
        <div class="row muted small">
          <Tag tone={isPending ? "warn" : undefined}>
            {isPending ? (KINDS[kind] ?? kind) : words(status)}
          </Tag>
          <span class="grow" />
          <span>
            <Time of={approval.created_at} />
            {isPending && expires_at && (
              <>
                {" "}
                · expires <Time of={expires_at} />
              </>
            )}
          </span>
        </div>
        <div>
          <h2 class="prose">{revealHidden(approval.message)}</h2>
          {!isOnRun && <Origin approval={approval} />}
        </div>
        {kind === "in_doubt" && isPending && (
          <Notice tone="warn">
            This write was cut off. Look in the other service whether it was made before you repeat
            it.
          </Notice>
        )}
        {kind === "question" ? (
          <Findings summary={action.summary} findings={action.findings} />
        ) : (
          <Action of={action} />
        )}
        {!isOnRun && kind !== "question" && (
          <Fold summary="What led to this">{() => <Context approval={approval} />}</Fold>
        )}
      </div>
      {isPending ? <Decision approval={approval} /> : <Outcome approval={approval} />}
    </article>
  );
}
