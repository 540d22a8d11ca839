import { isObject, writeJson } from "../../api/json";
import { isFile } from "../../lib/files";
import { count, revealHidden, shorten } from "../../lib/format";
import { FileLinks } from "../../ui/Files";
import { isStructured } from "./draft";
import { EditAsJson, EditedValue, typedAt } from "./EditedValue";
import { isWithin, leadsTo, type Path } from "./paths";
import type { Drafting } from "./useDraft";

/** Characters. A longer action is cut, and cannot be approved, until all of it is asked for. */
export const MOST_SHOWN_AT_ONCE = 30_000;
/** What is left of a text, and of a list, in a value that is cut. */
const CUT_TEXT = 1000;
const CUT_LIST = 20;
/** A value with more parts than this, or nested deeper, is shown as JSON and not field by field. */
const MOST_PARTS = 200;
const DEEPEST = 6;

/** Texts that are shown in quotes, since they would be misread as a number or as empty, say. */
const NEEDS_QUOTES = /^(-?\d[\d.e+-]*|true|false|null|\[\]|\{\}|".*"|\s.*|.*\s|)$/;

const isLongText = (value: unknown) =>
  typeof value === "string" && (value.length > 80 || value.includes("\n"));

function partsOf(value: unknown): [name: string | number, part: unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  const fields = isObject(value) ? Object.entries(value) : [];
  // A long text comes last, or the short fields after it would be overlooked.
  return fields.sort(([, one], [, other]) => Number(isLongText(one)) - Number(isLongText(other)));
}

interface Props {
  of: unknown;
  isCut: boolean;
  depth?: number;
  /** With these two, the values that an approver may change are fields to type in. */
  drafting?: Drafting;
  path?: Path;
}

function Whole({ of: value, isCut }: Props) {
  const isText = typeof value === "string";
  const isBare = isText && (isLongText(value) || !NEEDS_QUOTES.test(value));
  const text = isBare ? value : writeJson(value, 2);
  return (
    <p class={`prose ${isText ? "" : "json-literal"} ${isLongText(value) ? "long-text" : ""}`}>
      {revealHidden(isCut ? shorten(text, CUT_TEXT) : text)}
    </p>
  );
}

/** A value for a person to judge: each field by its name, and text with its own line breaks. */
export function Fields({ of: value, isCut, depth = 0, drafting, path = [] }: Props) {
  const rules = drafting?.rules ?? [];
  // An edit keeps its value's type, so null can only stay null.
  const editing =
    drafting && value !== null && rules.some((rule) => isWithin(rule, path))
      ? { of: value, path, drafting }
      : undefined;
  if (editing && (!isStructured(value) || typedAt(editing.drafting, path) !== undefined))
    return <EditedValue {...editing} />;

  if (isFile(value) && !editing) return <FileLinks files={[value]} />;

  const all = partsOf(value);
  const parts = isCut ? all.slice(0, Array.isArray(value) ? CUT_LIST : MOST_PARTS) : all;
  const isTooLarge =
    (parts.length > MOST_PARTS || depth > DEEPEST) && !rules.some((rule) => leadsTo(path, rule));
  const isOwnLine = (part: unknown) =>
    !Array.isArray(value) && (isLongText(part) || partsOf(part).length > 0);
  const isOutermost = rules.some((rule) => rule.length === path.length && isWithin(rule, path));
  const asJson = editing && (isOutermost || isTooLarge) && <EditAsJson {...editing} />;
  if (!parts.length || isTooLarge)
    return (
      <>
        <Whole of={value} isCut={isCut} />
        {asJson}
      </>
    );
  return (
    <>
      <dl class="fields">
        {parts.map(([name, part]) => (
          <div key={name} class={isOwnLine(part) ? "is-stacked" : undefined}>
            <dt>{typeof name === "number" ? `${name + 1}.` : revealHidden(name)}</dt>
            <dd>
              <Fields
                of={part}
                isCut={isCut}
                depth={depth + 1}
                drafting={drafting}
                path={[...path, name]}
              />
            </dd>
          </div>
        ))}
      </dl>
      {parts.length < all.length && (
        <p class="muted">and {count(all.length - parts.length)} more</p>
      )}
      {asJson}
    </>
  );
}
