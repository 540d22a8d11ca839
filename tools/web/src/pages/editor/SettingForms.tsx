import { useNames } from "../../api/names";
import { Section } from "../../ui/Page";
import { useChoices } from "./choices";
import { DraftCredential, DraftName, DraftSelect, DraftText, useDraft } from "./draft";

export function ModelForm() {
  return (
    <>
      <div class="stack">
        <DraftName hint="Prompts use the one named default, unless they name another." />
        <DraftSelect
          path="api"
          label="API"
          options={[
            ["openai_chat", "OpenAI-compatible: llama.cpp, Ollama, vLLM, OpenRouter"],
            ["openai_responses", "OpenAI"],
            ["anthropic", "Anthropic"],
          ]}
        />
        <DraftText
          path="base_url"
          label="Base URL"
          isCode
          hint="It usually ends in /v1."
          suggestions={[
            "https://api.anthropic.com/v1",
            "https://api.openai.com/v1",
            "http://127.0.0.1:8080/v1",
          ]}
        />
        <DraftText path="model" label="The provider's name for the model" isCode />
        <DraftCredential path="api_key" label="API key" />
      </div>
      <Section title="Price" hint="Dollars for a million tokens. Budgets are reckoned from these.">
        <div class="pair">
          <DraftText path="price.input" as="number" label="Input" />
          <DraftText path="price.output" as="number" label="Output" />
        </div>
      </Section>
    </>
  );
}

export function ConnectorForm() {
  const type = useDraft().text("type") || "http";
  const types = useChoices("#/definitions/connector/properties/type", type);
  return (
    <div class="stack">
      <DraftName />
      <DraftSelect
        path="type"
        label="Type"
        hint={type === "http" && "Describe its tools under tools: in the YAML."}
        options={types}
      />
      {type === "mcp" ? (
        <DraftText key="url" path="url" label="URL" isCode />
      ) : (
        <DraftText
          path="base_url"
          label="Base URL"
          isCode
          placeholder={type === "http" ? "https://shop.example/api" : "The service's own"}
        />
      )}
      <DraftCredential path="token" label="Bearer token" />
      {type !== "mcp" && (
        <DraftCredential
          path="signing_secret"
          label="Signing secret"
          hint="Optional. With one, it gets a URL for the service's events."
        />
      )}
      <DraftText
        path="category"
        label="Category"
        placeholder="Optional"
        hint="A word that a guardrail's scope can name."
      />
      <DraftText
        path="used_by"
        as="list"
        label="Used by"
        isCode
        placeholder="Every automation and thread"
        hint="The automations that may call it, on versions that an admin saved."
      />
    </div>
  );
}

export function SubscriptionForm() {
  return (
    <>
      <div class="stack">
        <DraftName />
        <DraftText
          path="events"
          as="list"
          label="Events"
          isCode
          placeholder="All"
          hint="Such as approval.requested, approval.escalated, run.failed, run.warned, check.failed, poll.failed or budget.exhausted."
        />
        <DraftText path="automations" as="list" label="Automations" isCode placeholder="All" />
      </div>
      <Section title="To a Slack channel">
        <div class="pair">
          <DraftText path="connector" label="Connector" suggestions={useNames("connectors")} />
          <DraftText path="channel" label="Channel" placeholder="#alerts" />
        </div>
      </Section>
      <Section title="Or to a URL">
        <DraftText path="url" label="URL" isCode />
        <DraftCredential path="signing_secret" label="Signing secret" />
      </Section>
    </>
  );
}
