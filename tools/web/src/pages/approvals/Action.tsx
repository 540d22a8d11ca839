import { asText, isObject, parseJson, writeJson } from "../../api/json";
import { plural, revealHidden, words } from "../../lib/format";
import { CopyButton } from "../../ui/Copy";
import { ClassTag } from "../../ui/Status";
import { Fields } from "./Fields";

type Described = Record<string, unknown>;

/** The fields that the action's title shows. */
function titleFields(action: Described): string[] {
  if (action.type === "http") return ["method", "url"];
  return action.connector && action.tool ? ["connector", "tool"] : [];
}

const TITLES: Record<string, string> = {
  gate: "Go on to the next step",
  set: "Set a value",
  agent: "Start an agent",
  run: "Start a run",
};

export function actionTitle(action: Described): string {
  const parts = titleFields(action).map((name) => asText(action[name]));
  if (parts.length) return parts.join(action.type === "http" ? " " : ".");
  if (Array.isArray(action.items)) return `Run for ${plural(action.items.length, "item")}`;
  return TITLES[asText(action.type)] ?? words(asText(action.type));
}

const LABELS: Record<string, string> = { args: "Arguments", covers: "Steps that this covers" };

function isBlank(value: unknown): boolean {
  return value === null || (isObject(value) && Object.keys(value).length === 0);
}

/** A body that was written as text shows as the fields that it holds, if that hides none of it. */
function unpacked(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[{[]/.test(value)) return value;
  try {
    const fields = parseJson(value);
    const compact = value.replace(/("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g, "$1");
    return writeJson(fields) === compact ? fields : value;
  } catch {
    return value; // It only began like JSON.
  }
}

/** Every field of the action that has a value is shown, also one that this page does not know. */
export function Action({ of: action, isCut }: { of: Described; isCut: boolean }) {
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
          <CopyButton text={asText(value)} label="Copy" />
          <Fields of={name === "body" ? unpacked(value) : value} isCut={isCut} />
        </div>
      ))}
    </div>
  );
}
