import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { writeJson } from "../../api/json";
import { useNames } from "../../api/names";
import { useResource } from "../../api/resource";
import type { Workspace } from "../../api/types";
import { dollars } from "../../lib/format";
import { useCan } from "../../lib/session";
import { SelectField, TextField, Toggle } from "../../ui/fields";
import { Form } from "../../ui/Form";
import { GuardrailFields } from "../../ui/GuardrailFields";
import { Loaded } from "../../ui/Notice";
import { Facts, Section } from "../../ui/Page";
import { toast } from "../../ui/Toasts";
import { typedNumber } from "../../lib/typed";

function WorkspaceForm({ workspace }: { workspace: Workspace }) {
  const models = useNames("models");
  const [cap, setCap] = useState(String(workspace.monthly_usd ?? ""));
  const [judge, setJudge] = useState(workspace.judge_model);
  const [credits, setCredits] = useState(workspace.commit_credit);
  const [guardrails, setGuardrails] = useState(workspace.guardrails);
  const save = async () => {
    await api.patch("/v1/workspace", {
      monthly_usd: typedNumber(cap) ?? null,
      judge_model: judge,
      commit_credit: credits,
      guardrails,
    });
    toast("Saved.");
  };
  return (
    <Form verb="Save" onSubmit={save}>
      <div class="pair">
        <TextField
          label="Monthly cap in dollars"
          placeholder="No limit"
          hint={`${dollars(workspace.month_usd)} was spent this month (UTC).`}
          value={cap}
          onChange={setCap}
        />
        <SelectField
          label="Judge"
          hint="The model that judges a guardrail without an exact match."
          value={judge}
          options={models.map((name) => [name, name])}
          onChange={setJudge}
        />
      </div>
      <Toggle
        label="Credit an automation's creator in the commits that it makes"
        checked={credits}
        onChange={setCredits}
      />
      <span class="label">Guardrails for every automation</span>
      <GuardrailFields guardrails={guardrails} onChange={setGuardrails} />
    </Form>
  );
}

function WorkspaceFacts({
  workspace: { monthly_usd, month_usd, judge_model, guardrails },
}: {
  workspace: Workspace;
}) {
  return (
    <Facts
      facts={[
        ["Monthly cap", monthly_usd === null ? "No limit" : dollars(monthly_usd)],
        ["This month", dollars(month_usd)],
        ["Judge", judge_model],
        [
          "Guardrails",
          guardrails.length ? guardrails.map(({ rule }) => <p key={rule}>{rule}</p>) : "None",
        ],
      ]}
    />
  );
}

export function General() {
  const Content = useCan("admin") ? WorkspaceForm : WorkspaceFacts;
  const workspace = useResource<Workspace>("/v1/workspace");
  const settings = ({ guardrails, monthly_usd, judge_model, commit_credit }: Workspace) =>
    writeJson([guardrails, monthly_usd, judge_model, commit_credit]);
  return (
    <Section title="Workspace" hint="Limits that hold for every automation and thread.">
      <Loaded of={workspace}>
        {(one) => (
          <div class="card padded">
            <Content key={settings(one)} workspace={one} />
          </div>
        )}
      </Loaded>
    </Section>
  );
}
