import { dollars, plural, shorten } from "../../lib/format";
import type { StepOutline } from "../../lib/steps";
import { CutValue } from "../../ui/CutValue";
import { Notice } from "../../ui/Notice";
import { Facts } from "../../ui/Page";
import { lookOf } from "../../ui/Status";
import { Fold, Value } from "../../ui/Value";
import { Fields } from "../approvals/Fields";
import { MadeChanges } from "../approvals/MadeChanges";
import type { Trace } from "./traces";

export function StepDetails({ step, outline }: { step: Trace; outline?: StepOutline }) {
  const { approval, errors, logs, changes } = step;
  const detail = shorten(outline?.detail ?? "", 500);
  return (
    <>
      <Facts
        facts={[
          ["Status", lookOf(step.status).label + (step.reused ? " in the earlier run" : "")],
          ["Address", step.id.includes(".") && <code key="address">{step.id}</code>],
          [
            outline?.kind ?? "Does",
            detail && (
              <span key="does" class="prose">
                {detail}
              </span>
            ),
          ],
          ["Skipped because", step.reason],
          ["Attempts", step.attempts > 1 && step.attempts],
          ["Rounds", step.rounds],
          ["Cost", step.cost_usd > 0 && dollars(step.cost_usd)],
          [
            "Decision",
            approval?.decided_by && `${lookOf(approval.status).label} by ${approval.decided_by}`,
          ],
          ["Comment", approval?.comment],
          [
            "Inputs",
            approval?.inputs && <Fields key="inputs" of={approval.inputs} isCut={false} />,
          ],
        ]}
      />
      {changes.length > 0 && <MadeChanges of={changes} />}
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
      {logs.length > 0 && (
        <div class="field" role="group" aria-label="Log">
          <span class="muted small">Log</span>
          <Value of={logs.join("\n")} />
        </div>
      )}
      {step.output !== null && (
        <div class="field">
          {logs.length > 0 && <span class="muted small">Output</span>}
          <CutValue of={step.output} cut={step.output_cut} />
        </div>
      )}
    </>
  );
}
