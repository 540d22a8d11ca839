import type { Automation } from "../../api/types";
import { outlineSteps } from "../../lib/steps";
import { StepPicture } from "../../ui/StepPicture";

export function Outline({ automation }: { automation: Automation }) {
  return <StepPicture stimulus={automation.stimulus} steps={outlineSteps(automation)} />;
}
