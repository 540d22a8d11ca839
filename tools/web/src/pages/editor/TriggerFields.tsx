import type { ComponentType } from "preact";
import { useRef } from "preact/hooks";
import { useNames } from "../../api/names";
import type { Stimulus } from "../../api/types";
import { triggerKind, type TriggerKind, TRIGGERS } from "../../lib/triggers";
import { Section } from "../../ui/Page";
import { AutopilotFields } from "./AutopilotFields";
import { useChoices } from "./choices";
import { DraftCredential, DraftSelect, DraftText, useDraft } from "./draft";
import { FilterFields } from "./FilterFields";
import { PollFields } from "./PollFields";
import { ScheduleFields } from "./ScheduleFields";

function OnDemand() {
  return (
    <p class="muted">
      List <code>inputs</code> under <code>stimulus</code> in the YAML, and Run now shows a form for
      them.
    </p>
  );
}

function HmacFields() {
  return (
    <div class="pair">
      <DraftText path="stimulus.hmac.header" label="Signature header" isCode />
      <DraftText path="stimulus.hmac.prefix" label="Prefix" isCode placeholder="None" />
      <DraftText
        path="stimulus.hmac.algorithm"
        label="Hash"
        placeholder="sha256"
        suggestions={["sha256", "sha1", "sha512"]}
      />
      <DraftText
        path="stimulus.hmac.encoding"
        label="Encoding"
        placeholder="hex"
        suggestions={["hex", "base64"]}
      />
    </div>
  );
}

function Webhook() {
  const sender = useDraft().text("stimulus.sender");
  const senders = useChoices("#/definitions/sender", sender);
  return (
    <>
      <div class="pair">
        <DraftSelect
          path="stimulus.sender"
          label="Sender"
          hint="A named sender's signature is checked."
          options={[["", "Anyone with the token"], ...senders]}
        />
      </div>
      {sender && (
        <>
          <DraftCredential path="stimulus.signing_secret" label="Signing secret" />
          {sender === "hmac" && <HmacFields />}
          {sender === "meta" && (
            <DraftCredential path="stimulus.verify_token" label="Verify token" />
          )}
          <DraftText path="stimulus.events" as="list" label="Events" isCode placeholder="All" />
        </>
      )}
      <div class="pair">
        <DraftText path="stimulus.methods" as="list" label="Methods" isCode placeholder="POST" />
        <DraftText
          path="stimulus.origins"
          as="list"
          label="Sites that may call it"
          isCode
          placeholder="None"
        />
      </div>
      <FilterFields />
    </>
  );
}

function Access() {
  return (
    <div class="pair">
      <DraftSelect
        path="stimulus.access"
        label="Who may use its page"
        hint="Opening it to anybody takes an admin."
        options={[
          ["members", "Members"],
          ["link", "Anybody with the link"],
        ]}
      />
    </div>
  );
}

function FormPage() {
  return (
    <>
      <Access />
      <p class="muted">
        List <code>inputs</code> under <code>stimulus</code> in the YAML. Each is a field.
      </p>
    </>
  );
}

function ChatPage() {
  return (
    <>
      <Access />
      <p class="muted">
        Steps read <code>stimulus.text</code> and <code>stimulus.files</code>. The run's output is
        the reply.
      </p>
    </>
  );
}

function Interval() {
  return (
    <DraftText path="stimulus.interval" label="Every" hint="Such as 5m or 1h30m, up to 24h." />
  );
}

function ConnectorEvent() {
  return (
    <>
      <div class="pair">
        <DraftText
          path="stimulus.connector"
          label="Connector"
          suggestions={useNames("connectors")}
        />
        <DraftText path="stimulus.events" as="list" label="Events" isCode placeholder="All" />
      </div>
      <FilterFields />
    </>
  );
}

function ServedTools() {
  const tools = [...useNames("connectors"), "CONNECTOR.TOOL", "automation:NAME"];
  return (
    <DraftText
      path="stimulus.tools"
      as="list"
      label="Tools"
      isCode
      hint={`Any of: ${tools.join(", ")}`}
    />
  );
}

const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;

const KINDS: Record<TriggerKind, [fields: ComponentType, start: object]> = {
  on_demand: [OnDemand, { type: "on_demand" }],
  schedule: [ScheduleFields, { type: "schedule", cron: "0 9 * * 1-5", timezone }],
  webhook: [Webhook, { type: "webhook" }],
  autopilot: [AutopilotFields, { type: "continuous", autopilot: {} }],
  continuous: [Interval, { type: "continuous", interval: "15m" }],
  event: [ConnectorEvent, { type: "event" }],
  mcp: [ServedTools, { type: "mcp" }],
  form: [FormPage, { type: "form", access: "members" }],
  chat: [ChatPage, { type: "chat", access: "members" }],
  poll: [PollFields, { type: "poll", every: "15m", id: "{{ item.id }}" }],
};

export function TriggerFields({ stimulus }: { stimulus: Stimulus }) {
  const { change } = useDraft();
  const current = triggerKind(stimulus);
  // Trying another trigger and coming back loses nothing.
  const tried = useRef<Partial<Record<TriggerKind, Stimulus>>>({});
  tried.current[current] = stimulus;
  const [Fields] = KINDS[current];
  return (
    <Section title="Trigger">
      <div class="choices" role="radiogroup" aria-label="Kind of trigger">
        {(Object.keys(KINDS) as TriggerKind[]).map((kind) => {
          const { icon: Icon, label, hint } = TRIGGERS[kind];
          return (
            <label key={kind}>
              <input
                type="radio"
                name="trigger"
                checked={kind === current}
                onChange={() => change({ stimulus: tried.current[kind] ?? KINDS[kind][1] })}
              />
              <span class="status">
                <Icon />
                <strong>{label}</strong>
              </span>
              <span class="muted small">{hint}</span>
            </label>
          );
        })}
      </div>
      <Fields />
    </Section>
  );
}
