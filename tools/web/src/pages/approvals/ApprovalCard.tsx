import { useMemo, useRef, useState } from "preact/hooks";
import { previewed, v1 } from "../../api/client";
import { writeJson } from "../../api/json";
import { useResource } from "../../api/resource";
import type { Approval, Run, StepState } from "../../api/types";
import { count, revealHidden, words } from "../../lib/format";
import { useSession } from "../../lib/session";
import { Button } from "../../ui/Button";
import { CutValue } from "../../ui/CutValue";
import { Loaded, Notice } from "../../ui/Notice";
import { Tag } from "../../ui/Status";
import { Time } from "../../ui/Time";
import { Fold } from "../../ui/Value";
import { Findings } from "../autopilot/Findings";
import { Action } from "./Action";
import { AskedInputs } from "./AskedInputs";
import { Decision, NotYours } from "./Decision";
import { MOST_SHOWN_AT_ONCE } from "./Fields";
import { MadeChanges } from "./MadeChanges";
import { Outcome, outcomeOf } from "./Outcome";
import { Escalation, Quorum } from "./Progress";
import { standingOf } from "./standing";
import { useDraft } from "./useDraft";

const KINDS: Record<string, string> = {
  step: "Needs approval",
  tool_call: "Agent's tool call",
  in_doubt: "Write in doubt",
  question: "Question",
};
const EARLIER_STEPS = 3;

/** The last outputs before the step that asks, whose address may be as deep as `loop[3].send`. */
function earlierSteps(steps: StepState[], address: string): StepState[] {
  const asking = steps.findIndex(({ id }) => id === address.split(/[.[]/)[0]);
  return steps
    .slice(0, asking < 0 ? undefined : asking)
    .filter(({ output }) => output !== null)
    .slice(-EARLIER_STEPS);
}

function Context({ approval: { run_id, step } }: { approval: Approval }) {
  const run = useResource<Run>(previewed(v1`/runs/${run_id}`));
  return (
    <Loaded of={run}>
      {({ stimulus, stimulus_cut, steps }) =>
        [
          ["The run's input", stimulus, stimulus_cut] as const,
          ...earlierSteps(steps, step).map(
            ({ id, output, output_cut }) => [`Output of ${id}`, output, output_cut] as const,
          ),
        ].map(([label, value, cut]) => (
          <div key={label} class="field">
            <span class="muted small">{label}</span>
            <CutValue of={value} cut={cut} />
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

/** A read that began before a decision may arrive after the decision's reply. */
function later(read: Approval, replied?: Approval): Approval {
  if (!replied || read.status !== "pending") return read;
  if (replied.status !== "pending") return replied;
  const lead = replied.revision - read.revision || replied.approvals.length - read.approvals.length;
  return lead > 0 ? replied : read;
}

interface Props {
  approval: Approval;
  isOnRun?: boolean;
  /** Its run has been deleted. */
  isGone?: boolean;
}

/** A plain decision changes only the footer, and never shrinks it, so no card below moves. */
export function ApprovalCard({ approval: given, isOnRun, isGone }: Props) {
  const [replied, setReplied] = useState<Approval>();
  const approval = later(given, replied);
  const { kind, action, expires_at } = approval;
  const isPending = approval.status === "pending" && !isGone;
  const [wasPending] = useState(isPending);
  const standing = standingOf(useSession(), approval);
  const drafting = useDraft(approval);
  const mayChange = isPending && (standing === "approver" || standing === "has_approved");
  // The items of an `each` are never cut, since they come a page at a time.
  const length = useMemo(() => writeJson({ ...action, items: undefined }).length, [action]);
  const [isWhole, setWhole] = useState(false);
  const isCut = !isWhole && kind !== "question" && length > MOST_SHOWN_AT_ONCE;
  const foot = useRef<HTMLDivElement>(null);
  const height = useRef(0);
  // The footer is still the one that was drawn last, which may have been at another width.
  if (foot.current?.querySelector(".decision, .not-yours"))
    height.current = foot.current.offsetHeight;
  return (
    <article class="card approval" aria-label={KINDS[kind] ?? kind}>
      <div class="stack padded">
        <div class="row muted small">
          <Tag tone={isPending ? "warn" : undefined}>
            {isPending ? (KINDS[kind] ?? kind) : isGone ? "Deleted" : words(outcomeOf(approval))}
          </Tag>
          {isPending && approval.escalate?.escalated && <Tag tone="bad">Escalated</Tag>}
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
          {isPending && <Escalation approval={approval} />}
        </div>
        {approval.changes.length > 0 && (
          <>
            <Notice tone="warn">
              The message above was written before these changes. The action below has them.
            </Notice>
            <MadeChanges of={approval.changes} />
          </>
        )}
        {kind === "in_doubt" && wasPending && (
          <Notice tone="warn">
            This write may or may not have been made. Look in the other service before you repeat
            it.
          </Notice>
        )}
        {kind === "question" ? (
          <Findings summary={action.summary} findings={action.findings} />
        ) : (
          <Action
            of={action}
            isCut={isCut}
            drafting={mayChange ? drafting : undefined}
            mayDrop={approval.drop}
          />
        )}
        {isCut && (
          <Button onClick={() => setWhole(true)}>Show all {count(length)} characters</Button>
        )}
        {!isOnRun && kind !== "question" && (
          <Fold summary="What led to this">{() => <Context approval={approval} />}</Fold>
        )}
        <AskedInputs approval={approval} drafting={mayChange ? drafting : undefined} />
        <Quorum approval={approval} isPending={isPending} />
      </div>
      <div class="approval-foot" ref={foot} style={{ minHeight: isPending ? 0 : height.current }}>
        {!isPending ? (
          <Outcome approval={approval} />
        ) : standing === "outsider" ? (
          <NotYours approval={approval} />
        ) : (
          <Decision
            approval={approval}
            standing={standing}
            drafting={drafting}
            isCut={isCut}
            onNews={setReplied}
          />
        )}
      </div>
    </article>
  );
}
