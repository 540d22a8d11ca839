// A run's steps as a tree. The definition gives its shape, and the transcript what happened in it.
import { Box, CornerDownRight } from "lucide-preact";
import type { Run, StepState } from "../../api/types";
import { plural } from "../../lib/format";
import { useNow } from "../../lib/hooks";
import type { StepList, StepOutline } from "../../lib/steps";
import { lookOf, Status, Tag } from "../../ui/Status";
import { Elapsed } from "../../ui/Time";
import { Fold } from "../../ui/Value";
import { Passes } from "./Passes";
import { StepDetails } from "./StepDetails";
import { blankTrace, type Trace, type Traces } from "./traces";

interface Scene {
  run: Run;
  traces: Traces;
  now: number;
}

function StepName({ id, outline }: { id: string; outline?: StepOutline }) {
  const Icon = outline?.icon ?? Box;
  return (
    <span class="step-name">
      <strong class="clipped">{outline?.id ?? id}</strong>
      <span class="status muted small">
        <Icon />
        {outline?.kind ?? "Step"}
      </span>
    </span>
  );
}

/** A bar that shows when during the run the step was at work. */
function Bar({ step, scene: { run, now } }: { step: StepState; scene: Scene }) {
  const timeOf = (time: string | null) => (time ? Date.parse(time) : now);
  const start = timeOf(run.started_at);
  const span = Math.max(1, timeOf(run.ended_at) - start);
  // A step that a retry reused lies before the run's start.
  const percent = (time: string | null) =>
    Math.min(100, Math.max(0, ((timeOf(time) - start) / span) * 100));
  const from = percent(step.started_at ?? step.ended_at);
  const style = {
    marginLeft: `${Math.min(from, 98)}%`,
    width: `${percent(step.ended_at) - from}%`,
  };
  return (
    <span class="step-track">
      <span class={`step-bar ${lookOf(step.status).tone}`} style={style} />
    </span>
  );
}

function Ahead({ outline, note }: { outline: StepOutline; note: string }) {
  return (
    <div class="step-ahead">
      <Status of="not_started" isBare />
      <StepName id={outline.id} outline={outline} />
      <span class="step-time">{note}</span>
    </div>
  );
}

const noteOnAbsence = (hasEnded: unknown) => (hasEnded ? "Not reached" : "To come");

interface ListProps {
  of: StepOutline[];
  /** What the addresses of these steps begin with. */
  prefix: string;
  /** What to say of a step that has not begun. */
  absence: string;
  scene: Scene;
}

function NestedSteps({ of: outlines, prefix, absence, scene }: ListProps) {
  return (
    <>
      {outlines.map((outline) => {
        const step = scene.traces.get(prefix + outline.id);
        return step ? (
          <Step key={outline.id} step={step} outline={outline} scene={scene} />
        ) : (
          <Ahead key={outline.id} outline={outline} note={absence} />
        );
      })}
    </>
  );
}

interface StepProps {
  step: Trace;
  outline?: StepOutline;
  scene: Scene;
}

function Branch({ of: list, step, outline, scene }: StepProps & { of: StepList }) {
  const isChoice = outline?.nests === "choices";
  const isTaken = step.branches.includes(list.name);
  const isPassedOver = isChoice && !isTaken && (step.branches.length > 0 || step.ended_at);
  return (
    <div
      class={isPassedOver ? "step-branch is-passed-over" : "step-branch"}
      role="group"
      aria-label={`Branch ${list.name} of ${step.id}`}
    >
      <div class="step-note">
        <code class="grow prose">{list.label}</code>
        {isChoice && isTaken && <Tag tone="busy">Taken</Tag>}
        {isPassedOver && <Tag>Not taken</Tag>}
      </div>
      <NestedSteps
        of={list.steps}
        prefix={`${step.id}.`}
        absence={isPassedOver ? "" : noteOnAbsence(step.ended_at)}
        scene={scene}
      />
    </div>
  );
}

function Inside(props: StepProps) {
  const { step, outline, scene } = props;
  const lists = (step.hasBegun && outline?.lists) || [];
  const [body] = lists;
  const children = step.run_id ? [step.run_id] : step.children;
  return (
    <div class="nested">
      {outline?.nests !== "passes" &&
        lists.map((list) => <Branch key={list.name} of={list} {...props} />)}
      {outline?.nests === "passes" && body && (
        <Passes step={step} body={body} traces={scene.traces}>
          {(prefix) => (
            <NestedSteps
              of={body.steps}
              prefix={prefix}
              absence={noteOnAbsence(step.ended_at)}
              scene={scene}
            />
          )}
        </Passes>
      )}
      {step.left_out !== undefined && <LeftOut step={step} total={step.left_out} />}
      {children.map((id, at) => (
        <a key={id} class="step-note" href={`/runs/${id}`}>
          <CornerDownRight />
          {children.length > 1 ? `Open child run ${at + 1}` : "Open the child run"}
        </a>
      ))}
    </div>
  );
}

function LeftOut({ step: { changes }, total }: { step: Trace; total: number }) {
  const dropped = changes.reduce((sum, { dropped }) => sum + dropped.length, 0);
  return (
    <p class="step-note muted">
      {plural(total, "item")} left out
      {dropped > 0 && `, of which an approver dropped ${dropped === total ? "all" : dropped}`}
    </p>
  );
}

function Step(props: StepProps) {
  const { step, outline, scene } = props;
  const summary = (
    <>
      <Status of={step.status} isBare />
      <StepName id={step.id} outline={outline} />
      <Bar step={step} scene={scene} />
      <span class="step-time">{step.status === "skipped" ? "Skipped" : <Elapsed of={step} />}</span>
    </>
  );
  return (
    <>
      <Fold look="fold-row" summary={summary}>
        {() => <StepDetails step={step} outline={outline} />}
      </Fold>
      <Inside {...props} />
    </>
  );
}

interface Props {
  run: Run;
  /** The run's `steps` or its `on_failure`, with the outlines of the same list. */
  steps: StepState[];
  outline: StepOutline[];
  traces: Traces;
}

export function Timeline({ run, steps, outline, traces }: Props) {
  const scene = { run, traces, now: useNow(run.ended_at ? 0 : 1000) };
  const outlines = new Map(outline.map((one) => [one.id, one]));
  const ownId = ({ id }: StepState) => id.slice(id.lastIndexOf(".") + 1);
  const begun = new Set(steps.map(ownId));
  return (
    <div class="card timeline">
      {steps.map((state) => (
        <Step
          key={state.id}
          step={{ ...(traces.get(state.id) ?? blankTrace(state.id)), ...state }}
          outline={outlines.get(ownId(state))}
          scene={scene}
        />
      ))}
      {outline
        .filter(({ id }) => !begun.has(id))
        .map((one) => (
          <Ahead key={one.id} outline={one} note={noteOnAbsence(run.ended_at)} />
        ))}
    </div>
  );
}
