import { api, previewed, v1, withQuery } from "../../api/client";
import { asText, parseTypedJson } from "../../api/json";
import type { Automation, Run } from "../../api/types";
import { useNavigate } from "../../lib/hooks";
import { useKept, useKeptText } from "../../lib/kept";
import { typedInput } from "../../lib/typed";
import { FormDialog } from "../../ui/Dialog";
import { TextField } from "../../ui/fields";
import { InputField } from "../../ui/InputField";

function hintFor({ stimulus }: Automation, isDryRun: boolean) {
  if (stimulus.type !== "poll") return "Optional JSON. The steps read it as stimulus.";
  return isDryRun
    ? "An item, as JSON. Leave it empty for the newest that a poll has listed."
    : "An item, as JSON. The steps read it as stimulus.";
}

export function RunDialog({
  automation,
  isDryRun,
  onClose,
}: {
  automation: Automation;
  isDryRun: boolean;
  onClose: () => void;
}) {
  const navigate = useNavigate();
  const inputs = Object.entries(automation.stimulus.inputs ?? {});
  const [typed, setTyped] = useKept<Partial<Record<string, string>>>(`inputs ${automation.id}`);
  const [payload, setPayload] = useKeptText(`payload ${automation.id}`);
  const texts = inputs.map(([name, spec]) =>
    asText(typed && Object.hasOwn(typed, name) ? typed[name] : spec.default),
  );
  const stimulus = () => {
    if (!inputs.length) return parseTypedJson(payload.trim() || "{}", "The payload");
    const given = inputs.flatMap(([name, spec], at) =>
      texts[at] ? [[name, typedInput(spec, texts[at], spec.label ?? name)]] : [],
    );
    return Object.fromEntries(given) as unknown;
  };
  const start = async () => {
    const path = withQuery(v1`/automations/${automation.name}/runs`, { dry_run: isDryRun });
    navigate(`/runs/${(await api.post<Run>(previewed(path), stimulus())).id}`);
    setTyped(undefined);
    setPayload("");
  };
  const verb = isDryRun ? "Dry run" : "Run";
  return (
    <FormDialog
      title={`${isDryRun ? "Dry run of" : "Run"} ${automation.title}`}
      verb={verb}
      onSubmit={start}
      onClose={onClose}
    >
      {isDryRun && (
        <p class="muted">
          Reads and models run, and are paid for. Writes, approvals and waits are only recorded.
        </p>
      )}
      {inputs.map(([name, spec], at) => (
        <InputField
          key={name}
          name={name}
          spec={spec}
          value={texts[at] ?? ""}
          onChange={(text) => setTyped({ ...typed, [name]: text })}
        />
      ))}
      {!inputs.length && (
        <TextField
          label="Payload"
          hint={hintFor(automation, isDryRun)}
          placeholder="{}"
          isCode
          rows={6}
          value={payload}
          onChange={setPayload}
        />
      )}
    </FormDialog>
  );
}
