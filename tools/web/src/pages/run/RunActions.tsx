import { Ban, RotateCcw } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, hasStatus, previewed, v1 } from "../../api/client";
import type { Run } from "../../api/types";
import { useNavigate } from "../../lib/hooks";
import { Button } from "../../ui/Button";
import { confirm, FormDialog } from "../../ui/Dialog";
import { type Options, SelectField, Toggle } from "../../ui/fields";

const REPEAT = "Repeat writes that were already made";

/** The server's advice names fields of the API, which here are a switch and a list. */
const inPlainWords = (refusal: string) =>
  refusal
    .replace(
      /(give) `repeat_writes[^)]*\)/i,
      (_, verb) => `${verb === "Give" ? "Switch" : "switch"} on “${REPEAT}”`,
    )
    .replace(/Give `from_step` \([^)]*\)/, "Choose a step under “Start from”");

function RetryDialog({ run, onClose }: { run: Run; onClose: () => void }) {
  const navigate = useNavigate();
  const steps: Options = run.steps.map(({ id }) => [id, `Step ${id}`]);
  const starts: Options = run.status === "succeeded" ? steps : [["", "Where it stopped"], ...steps];
  const [from, setFrom] = useState(starts[0]?.[0] ?? "");
  const [repeatsWrites, setRepeatsWrites] = useState(false);
  const [firstRetry, setFirstRetry] = useState<string>();
  const retry = async () => {
    const body = { from_step: from || undefined, repeat_writes: repeatsWrites };
    try {
      const made = await api.post<Run>(previewed(v1`/runs/${run.id}/retry`), body);
      navigate(`/runs/${made.id}`);
    } catch (error) {
      if (!hasStatus(error, 409) || !/repeat_writes|from_step/.test(error.message)) throw error;
      setFirstRetry(error.message.match(/run_\w{20,}/g)?.find((id) => id !== run.id));
      throw new Error(inPlainWords(error.message), { cause: error });
    }
  };
  return (
    <FormDialog title="Retry this run" verb="Retry" onSubmit={retry} onClose={onClose}>
      <SelectField
        label="Start from"
        hint="A new run starts on the current version, and reuses the steps before this one."
        value={from}
        options={starts}
        onChange={setFrom}
      />
      <Toggle label={REPEAT} checked={repeatsWrites} onChange={setRepeatsWrites} />
      {firstRetry && <a href={`/runs/${firstRetry}`}>Open its first retry</a>}
    </FormDialog>
  );
}

export function RunActions({ run }: { run: Run }) {
  const [isRetrying, setRetrying] = useState(false);
  const cancel = () =>
    confirm({
      title: "Cancel this run?",
      text: "It stops where it is. What it has already done is not undone.",
      verb: "Yes, cancel it",
      action: () => api.post(previewed(v1`/runs/${run.id}/cancel`)),
    });
  if (!run.ended_at)
    return (
      <Button icon={Ban} disabled={run.status === "pending_cancel"} onClick={cancel}>
        Cancel run
      </Button>
    );
  if (!run.automation || run.id.startsWith("chk_")) return null;
  return (
    <>
      <Button
        icon={RotateCcw}
        tone={run.status === "failed" ? "primary" : undefined}
        onClick={() => setRetrying(true)}
      >
        Retry
      </Button>
      {isRetrying && <RetryDialog run={run} onClose={() => setRetrying(false)} />}
    </>
  );
}
