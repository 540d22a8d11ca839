import type { Automation } from "../../api/types";
import { StepPicture } from "../../ui/StepPicture";

export function Outline({ automation }: { automation: Automation }) {
  return <StepPicture stimulus={automation.stimulus} definition={automation} />;
}
