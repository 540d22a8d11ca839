import { useMemo } from "preact/hooks";
import { asText, isObject, parseJson, writeJson } from "../../api/json";
import { plural, revealHidden, words } from "../../lib/format";
import { CopyButton } from "../../ui/Copy";
import { ClassTag } from "../../ui/Status";
import { editedField } from "./draft";
import { Fields } from "./Fields";
import { Items } from "./Items";
import type { Drafting } from "./useDraft";

type Described = Record<string, unknown>;

/** The fields that the action's title shows. */
function titleFields(action: Described): string[] {
  if (action.type === "http") return ["method", "url"];
  return action.connector && action.tool ? ["connector", "tool"] : [];
}

const TITLES: Record<string, string> = {
  gate: "Go on to the next step",
  set: "Set a value",
  code: "Go on with this result",
  call: "Run another automation",
  state: "Use the automation's state",
  choose: "Take one of its branches",
  parallel: "Run its branches side by side",
  repeat: "Repeat its steps",
  agent: "Start an agent",
  run: "Start a run",
};

export function actionTitle(action: Described): string {
  const parts = titleFields(action).map((name) => asText(action[name]));
  if (parts.length) return parts.join(action.type === "http" ? " " : ".");
  if (Array.isArray(action.items)) return `Run for ${plural(action.items.length, "item")}`;
  return TITLES[asText(action.type)] ?? words(asText(action.type));
}

const LABELS: Record<string, string> = {
  args: "Arguments",
  covers: "Steps that this covers",
  batch: "Items in each batch",
  left_out: "Items left out, and not listed here",
};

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

interface Props {
  of: Described;
  isCut: boolean;
  /** Set if the reader may change the action. */
  drafting?: Drafting;
  mayDrop?: boolean;
}

function ActionField({ of: action, name, isCut, drafting, mayDrop }: Props & { name: string }) {
  const value = action[name];
  const text = useMemo(() => asText(value), [value]);
  const own = name === editedField(action) ? drafting : undefined;
  return (
    <div class="action-field">
      <span class="muted small">{LABELS[name] ?? words(name)}</span>
      <CopyButton text={text} label="Copy" />
      {name === "items" && Array.isArray(value) ? (
        <Items of={value} drafting={own} mayDrop={mayDrop} />
      ) : (
        <Fields
          of={name === "body" ? unpacked(value) : value}
          isCut={isCut}
          drafting={isCut || typeof value === "string" ? undefined : own}
        />
      )}
    </div>
  );
}

/** Every field of the action that has a value is shown, also one that this page does not know. */
export function Action(props: Props) {
  const action = props.of;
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
      {rest.map(([name]) => (
        <ActionField key={name} name={name} {...props} />
      ))}
    </div>
  );
}
