import { Box } from "lucide-preact";
import type { Run, StepState } from "../../api/types";
import { dollars, plural, shorten } from "../../lib/format";
import { useNow } from "../../lib/hooks";
import type { StepOutline } from "../../lib/steps";
import { CutValue } from "../../ui/CutValue";
import { Notice } from "../../ui/Notice";
import { Facts } from "../../ui/Page";
import { lookOf, Status } from "../../ui/Status";
import { Elapsed } from "../../ui/Time";
import { Fold, Value } from "../../ui/Value";

function StepDetails({ step, outline }: { step: StepState; outline?: StepOutline }) {
  const { approval, errors } = step;
  return (
    <>
      <Facts
        facts={[
          ["Status", lookOf(step.status).label],
          [outline?.kind ?? "Does", shorten(outline?.detail ?? "", 500)],
          ["Skipped because", step.reason],
          ["Attempts", step.attempts > 1 && step.attempts],
          ["Cost", step.cost_usd > 0 && dollars(step.cost_usd)],
          [
            "Decision",
            approval?.decided_by && `${lookOf(approval.status).label} by ${approval.decided_by}`,
          ],
          ["Comment", approval?.comment],
        ]}
      />
      {step.error && (
        <Notice tone="bad">
          <p class="prose">{step.error}</p>
        </Notice>
      )}
      {step.outcome_unknown && (
        <Notice tone="warn">A write was cut off, and may or may not have been made.</Notice>
      )}
      {errors?.length ? (
        <Fold summary={plural(errors.length, "failed item")}>{() => <Value of={errors} />}</Fold>
      ) : null}
      {step.output !== null && <CutValue of={step.output} cut={step.output_cut} />}
    </>
  );
}

function StepName({ id, outline }: { id: string; outline?: StepOutline }) {
  const Icon = outline?.icon ?? Box;
  return (
    <span class="step-name">
      <strong class="clipped">{id}</strong>
      <span class="status muted small">
        <Icon />
        {outline?.kind ?? "Step"}
      </span>
    </span>
  );
}

/** A bar that shows when during the run the step was at work. */
function Bar({ step, run, now }: { step: StepState; run: Run; now: number }) {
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

export function Timeline({ run, outline }: { run: Run; outline: StepOutline[] }) {
  const now = useNow(run.ended_at ? 0 : 1000);
  const outlines = new Map(outline.map((one) => [one.id, one]));
  const begun = new Set(run.steps.map(({ id }) => id));
  const summary = (step: StepState) => (
    <>
      <Status of={step.status} isBare />
      <StepName id={step.id} outline={outlines.get(step.id)} />
      <Bar step={step} run={run} now={now} />
      <span class="step-time">{step.status === "skipped" ? "Skipped" : <Elapsed of={step} />}</span>
    </>
  );
  return (
    <div class="card">
      {run.steps.map((step) => (
        <Fold key={step.id} look="fold-row" summary={summary(step)}>
          {() => <StepDetails step={step} outline={outlines.get(step.id)} />}
        </Fold>
      ))}
      {outline
        .filter(({ id }) => !begun.has(id))
        .map((step) => (
          <div key={step.id} class="step-ahead">
            <Status of="not_started" isBare />
            <StepName id={step.id} outline={step} />
            <span class="grow" />
            <span class="step-time">{run.ended_at ? "Not reached" : "To come"}</span>
          </div>
        ))}
    </div>
  );
}
