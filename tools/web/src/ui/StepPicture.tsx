import { Hand } from "lucide-preact";
import type { Stimulus } from "../api/types";
import { shorten } from "../lib/format";
import type { StepOutline } from "../lib/steps";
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
        {step.inner.length > 0 && (
          <ol class="flow">
            {step.inner.map((inner, index) => (
              <Node key={index} step={inner} />
            ))}
          </ol>
        )}
      </div>
    </li>
  );
}

export function StepPicture({ stimulus, steps }: { stimulus: Stimulus; steps: StepOutline[] }) {
  const { label, icon, hint } = triggerOf(stimulus);
  const trigger = {
    id: label,
    kind: "Trigger",
    icon,
    detail: triggerDetail(stimulus) || hint,
    condition: "",
    asks: false,
    inner: [],
  };
  return (
    <div class="flow-canvas">
      <ol class="flow" aria-label="Picture of the steps">
        {[trigger, ...steps].map((step, index) => (
          <Node key={index} step={step} />
        ))}
      </ol>
    </div>
  );
}
