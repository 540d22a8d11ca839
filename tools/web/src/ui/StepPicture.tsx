import { Hand, LifeBuoy } from "lucide-preact";
import type { Stimulus } from "../api/types";
import { shorten } from "../lib/format";
import { outlineOnFailure, outlineSteps, type StepOutline } from "../lib/steps";
import { triggerDetail, triggerOf } from "../lib/triggers";
import { Tag } from "./Status";

function Node({ step }: { step: StepOutline }) {
  return (
    <li>
      {step.condition && <code class="flow-condition">if {step.condition}</code>}
      <div class="flow-node">
        <div class="flow-head">
          <span class="tile">
            <step.icon />
          </span>
          <div class="grow">
            <div class="row-title">
              {step.id} <span class="muted plain">{step.kind}</span>
            </div>
            {step.detail && <div class="row-detail">{shorten(step.detail, 200)}</div>}
          </div>
          {step.asks && (
            <Tag tone="warn">
              <Hand /> Asks first
            </Tag>
          )}
        </div>
        {step.lists.map(({ label, steps }, at) => (
          <div key={at} class="flow-inside">
            {step.nests !== "passes" && label && <code class="flow-branch">{label}</code>}
            <ol class="flow">
              {steps.map((inner, index) => (
                <Node key={index} step={inner} />
              ))}
            </ol>
          </div>
        ))}
      </div>
    </li>
  );
}

const PLAIN = { condition: "", asks: false, lists: [] };

interface Props {
  stimulus: Stimulus;
  /** It may be a half-written draft. */
  definition: { steps?: unknown; prompt?: unknown; on_failure?: unknown };
}

export function StepPicture({ stimulus, definition }: Props) {
  const { label, icon, hint } = triggerOf(stimulus);
  const detail = triggerDetail(stimulus) || hint;
  const trigger = { ...PLAIN, id: label, kind: "Trigger", icon, detail };
  const steps = outlineOnFailure(definition);
  const onFailure = {
    ...PLAIN,
    id: "On failure",
    kind: "",
    icon: LifeBuoy,
    detail: "Only if the run fails",
    lists: [{ name: "", label: "", steps }],
  };
  return (
    <div class="flow-canvas">
      <ol class="flow" aria-label="Picture of the steps">
        {[trigger, ...outlineSteps(definition)].map((step, index) => (
          <Node key={index} step={step} />
        ))}
      </ol>
      {steps.length > 0 && (
        <ol class="flow" aria-label="Picture of the steps after a failure">
          <Node step={onFailure} />
        </ol>
      )}
    </div>
  );
}
