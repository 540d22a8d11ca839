import { isObject } from "../../api/json";
import { useNames } from "../../api/names";
import type { Guardrail, Stimulus } from "../../api/types";
import { ACTION_CLASSES, LEVELS } from "../../lib/autonomy";
import { type Options, TextField } from "../../ui/fields";
import { GuardrailFields } from "../../ui/GuardrailFields";
import { NoModel } from "../../ui/NoModel";
import { Section } from "../../ui/Page";
import { StepPicture } from "../../ui/StepPicture";
import { DraftName, DraftSelect, DraftText, useDraft } from "./draft";
import { TriggerFields } from "./TriggerFields";

function nameFor(title: string): string {
  return title
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 64)
    .replace(/^-|-$/g, "");
}

function Naming() {
  const { text, change, savedName, errorAt } = useDraft();
  const retitle = (title: string) => {
    const nameFollows = !savedName && text("name") === nameFor(text("title"));
    change({
      title: title || undefined,
      ...(nameFollows && { name: nameFor(title) || undefined }),
    });
  };
  return (
    <div class="stack">
      <div class="pair">
        <TextField
          label="Title"
          placeholder="Refund desk"
          error={errorAt("title")}
          value={text("title")}
          onChange={retitle}
        />
        <DraftName />
      </div>
      <DraftText path="description" label="Description" placeholder="Optional" />
    </div>
  );
}

function Work({ stimulus }: { stimulus: Stimulus }) {
  const { value } = useDraft();
  const models = useNames("models");
  const tools = [...useNames("connectors"), "sandbox", "automation:NAME"];
  const hasSteps = value.steps !== undefined;
  // A prompt that is left from another trigger stays in sight, so that it can be cleared.
  if (stimulus.type === "mcp" && !value.prompt && !value.model && !value.tools) return null;
  return (
    <Section
      title="What it does"
      hint={
        hasSteps
          ? "Its steps are written in the YAML."
          : "An agent follows the prompt. For fixed steps, write steps: in the YAML."
      }
    >
      {!hasSteps && (
        <>
          {!stimulus.autopilot && <NoModel />}
          <DraftText
            path="prompt"
            label="Prompt"
            rows={5}
            placeholder="Summarise this pull request for a busy reviewer."
            hint="The agent also gets whatever triggered the run."
          />
          <div class="pair">
            <DraftText path="model" label="Model" placeholder="default" suggestions={models} />
            <DraftText
              path="tools"
              as="list"
              label="Tools"
              placeholder="None"
              hint={`Any of: ${tools.join(", ")}`}
            />
          </div>
        </>
      )}
      <StepPicture stimulus={stimulus} definition={value} />
    </Section>
  );
}

function Autonomy() {
  const { get } = useDraft();
  const levelsOf = (name: string): Options =>
    Object.entries(LEVELS).filter(([level]) => level !== "earn" || name === "write");
  return (
    <Section
      title="Autonomy"
      hint="What it may do by itself. By default, an agent that a webhook or an event started asks before it writes. The workspace may be stricter."
    >
      <div class="pair">
        {ACTION_CLASSES.map(({ name, label, usual }) => (
          <DraftSelect
            key={name}
            path={`autonomy.${name}`}
            label={label}
            options={[["", `Default: ${usual}`], ...levelsOf(name)]}
          />
        ))}
        {get("autonomy.write") === "earn" && (
          <DraftText
            path="autonomy.earn_after"
            as="number"
            label="Approvals in a row to earn it"
            placeholder="10"
          />
        )}
      </div>
    </Section>
  );
}

function Guardrails() {
  const { value, change, errorAt } = useDraft();
  const guardrails = [value.guardrails]
    .flat()
    .map((one) => (typeof one === "string" ? { rule: one } : one))
    .filter(isObject) as unknown as Guardrail[];
  return (
    <Section title="Guardrails" hint="What must never happen. No approval overrides them.">
      <GuardrailFields
        guardrails={guardrails}
        errorAt={(at, key) => errorAt(`guardrails[${at}].${key}`)}
        onChange={(all) => change({ guardrails: all.length ? all : undefined })}
      />
    </Section>
  );
}

function Budget() {
  return (
    <Section title="Budget" hint="A call that would pass a cap is not made.">
      <div class="pair">
        <DraftText path="budget.cost_usd" as="number" label="Dollars for one run" placeholder="5" />
        <DraftText
          path="budget.daily_usd"
          as="number"
          label="Dollars for a day"
          placeholder="100"
          hint="Left empty, it is at least one run's cap. Write none for no limit."
        />
        <DraftText path="budget.wall_clock" label="Time for one run" placeholder="24h" />
        <DraftText
          path="budget.execution"
          label="Time at work in agents and commands"
          placeholder="30m"
        />
      </div>
    </Section>
  );
}

export function AutomationForm() {
  const { value } = useDraft();
  const stimulus: Stimulus = isObject(value.stimulus) ? value.stimulus : {};
  return (
    <>
      <Naming />
      <TriggerFields stimulus={stimulus} />
      <Work stimulus={stimulus} />
      <Autonomy />
      <Guardrails />
      <Budget />
    </>
  );
}
