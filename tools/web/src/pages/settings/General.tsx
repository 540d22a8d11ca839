import { LIVE, useResource } from "../../api/resource";
import type { Workspace } from "../../api/types";
import { ACTION_CLASSES, LEVELS } from "../../lib/autonomy";
import { dollars } from "../../lib/format";
import { useCan } from "../../lib/session";
import { Fault } from "../../ui/Fault";
import { Loaded } from "../../ui/Notice";
import { Facts, Section } from "../../ui/Page";
import { WorkspaceForm } from "./WorkspaceForm";

function limitsOn(name: string, { autonomy, approvers }: Workspace): string {
  const level = autonomy?.[name] ?? "auto";
  const people = [approvers?.[name] ?? []].flat().join(" or ");
  return [level !== "auto" && LEVELS[level], people && `Approved by ${people}`]
    .filter(Boolean)
    .join(" · ");
}

function WorkspaceFacts({ workspace }: { workspace: Workspace }) {
  const { monthly_usd, month_usd, judge_model, guardrails } = workspace;
  return (
    <Facts
      facts={[
        ["Monthly cap", monthly_usd === null ? "No limit" : dollars(monthly_usd)],
        ["This month", dollars(month_usd)],
        ["Judge", judge_model],
        ...ACTION_CLASSES.map(({ name, label }) => [label, limitsOn(name, workspace)] as const),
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
  const workspace = useResource<Workspace>("/v1/workspace", 2 * LIVE);
  return (
    <Section title="Workspace" hint="Limits that hold for every automation and thread.">
      <Loaded of={workspace}>
        {(one) => (
          <div class="card padded stack">
            <Fault of={one} />
            <Content workspace={one} />
          </div>
        )}
      </Loaded>
    </Section>
  );
}
