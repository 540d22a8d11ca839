import { asText, isObject } from "../../api/json";
import { plural, revealHidden, words } from "../../lib/format";
import { ClassTag } from "../../ui/Status";
import { Value } from "../../ui/Value";

type Fields = Record<string, unknown>;

/** The fields that the action's title shows. */
function titleFields(action: Fields): string[] {
  if (action.type === "http") return ["method", "url"];
  return action.connector && action.tool ? ["connector", "tool"] : [];
}

const TITLES: Record<string, string> = {
  gate: "Go on to the next step",
  set: "Set a value",
  agent: "Start an agent",
  run: "Start a run",
};

export function actionTitle(action: Fields): string {
  const parts = titleFields(action).map((name) => asText(action[name]));
  if (parts.length) return parts.join(action.type === "http" ? " " : ".");
  if (Array.isArray(action.items)) return `Run for ${plural(action.items.length, "item")}`;
  return TITLES[asText(action.type)] ?? words(asText(action.type));
}

const LABELS: Record<string, string> = { args: "Arguments", covers: "Steps that this covers" };

function isBlank(value: unknown): boolean {
  return value === null || (isObject(value) && Object.keys(value).length === 0);
}

/** Every field of the action that has a value is shown, also one that this page does not know. */
export function Action({ of: action }: { of: Fields }) {
  const inTitle = ["type", "class", ...titleFields(action)];
  const rest = Object.entries(action).filter(
    ([name, value]) => !inTitle.includes(name) && !isBlank(value),
  );
  return (
    <div class="action" role="group" aria-label="The exact action">
      <div class="action-title">
        <code class="grow">{revealHidden(actionTitle(action))}</code>
        {typeof action.class === "string" && <ClassTag of={action.class} />}
      </div>
      {rest.map(([name, value]) => (
        <div key={name} class="action-field">
          <span class="muted small">{LABELS[name] ?? words(name)}</span>
          <Value of={value} />
        </div>
      ))}
    </div>
  );
}
