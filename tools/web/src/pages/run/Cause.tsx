import type { Run } from "../../api/types";
import { words } from "../../lib/format";
import { useCan } from "../../lib/session";
import { LinkButton } from "../../ui/Button";
import { Notice } from "../../ui/Notice";
import { Reason } from "../../ui/Reason";

type Remedy = "edit" | "models" | "settings";

const CAUSES: Record<string, [meaning: string, remedy?: Remedy]> = {
  step_error: ["A step failed"],
  timeout: ["A step ran out of time", "edit"],
  agent_reported: ["The agent gave up"],
  max_turns: ["The agent ran out of turns", "edit"],
  guardrail: ["A guardrail blocked an action"],
  denied: ["Its autonomy forbids this action", "edit"],
  cost_cap: ["It reached a spending cap", "edit"],
  wall_clock_cap: ["It ran past its time limit", "edit"],
  resource_limit: ["It needed more memory, work or disk than one run may use", "edit"],
  credits_exhausted: ["The workspace has no credit left"],
  no_prompt: ["It has no prompt and no steps", "edit"],
  not_configured: ["A model, connector or secret is missing", "settings"],
  provider_auth: ["The model's server refused the key", "models"],
  provider_limit: ["The model's server set a limit"],
  provider_error: ["The model's server failed", "models"],
  interrupted: ["The outcome of a write is unknown"],
  cancelled: ["It was cancelled"],
  rejected: ["An approval was rejected"],
  approval_expired: ["Nobody decided in time"],
};

const DELIBERATE = ["cancelled", "rejected", "approval_expired"];

function RemedyButton({ remedy, automation }: { remedy?: Remedy; automation: string | null }) {
  const isAllowed = useCan(remedy === "edit" ? "member" : "admin");
  if (!remedy || !isAllowed) return null;
  if (remedy !== "edit") return <LinkButton href="/settings/models">Open {remedy}</LinkButton>;
  return automation ? (
    <LinkButton href={`/edit/automation/${automation}`}>Edit it</LinkButton>
  ) : null;
}

export function Cause({
  error: { cause, message, step },
  automation,
}: {
  error: NonNullable<Run["error"]>;
  automation: string | null;
}) {
  const [meaning, remedy] = CAUSES[cause] ?? [words(cause)];
  return (
    <Notice
      tone={DELIBERATE.includes(cause) ? "info" : "bad"}
      title={meaning}
      actions={<RemedyButton remedy={remedy} automation={automation} />}
    >
      <p class="prose">
        <Reason text={message} />
      </p>
      <p class="muted small">
        Cause <code>{cause}</code>
        {step && (
          <>
            {" "}
            at step <code>{step}</code>
          </>
        )}
      </p>
    </Notice>
  );
}
