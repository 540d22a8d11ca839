import { Undo2 } from "lucide-preact";
import { useId } from "preact/hooks";
import { revealHidden, shorten } from "../../lib/format";
import { Button } from "../../ui/Button";
import { Select } from "../../ui/fields";
import { Reason } from "../../ui/Reason";
import { fieldText, isStructured, typedLike } from "./draft";
import { isWithin, labelOf, type Path, replacedAt, valueAt } from "./paths";
import type { Drafting } from "./useDraft";

interface Props {
  of: unknown;
  path: Path;
  drafting: Drafting;
}

export function typedAt({ draft }: Drafting, path: Path): string | undefined {
  return draft.edits.find(([one]) => one.length === path.length && isWithin(path, one))?.[1];
}

/** The field for one value that an approver may change. A list or an object is typed as JSON. */
export function EditedValue({ of: value, path, drafting }: Props) {
  const id = useId();
  const label = labelOf(path);
  const before = fieldText(value);
  const text = typedAt(drafting, path) ?? before;
  const fault = drafting.faultAt(path);
  const isChanged = text !== before;
  const isText = typeof value === "string";
  // Whoever has chosen JSON stays with it, also while it is as it was.
  const type = (typed: string) =>
    drafting.edit(path, typed !== before || isStructured(value) ? typed : undefined);
  const wiring = { id, "aria-invalid": Boolean(fault), "aria-describedby": fault && `${id}-fault` };
  return (
    <div class={`edited ${isChanged ? "is-changed" : ""}`}>
      <div class="edited-field">
        {typeof value === "boolean" ? (
          <Select
            {...wiring}
            label={label}
            value={text}
            options={[
              ["true", "true"],
              ["false", "false"],
            ]}
            onChange={type}
          />
        ) : (
          <div class={`growing ${isText ? "" : "is-code"}`} data-text={text}>
            <textarea
              {...wiring}
              aria-label={label}
              rows={1}
              spellcheck={isText}
              value={text}
              onInput={(event) => type(event.currentTarget.value)}
            />
          </div>
        )}
        {(isChanged || isStructured(value)) && (
          <Button
            tone="quiet"
            icon={Undo2}
            label={`Undo ${label}`}
            onClick={() => drafting.edit(path)}
          />
        )}
      </div>
      {fault && (
        <p id={`${id}-fault`} class="note bad">
          <Reason text={fault} />
        </p>
      )}
      {revealHidden(text) !== text && (
        <p class="note prose">With its hidden characters: {revealHidden(text)}</p>
      )}
      {isChanged && !isStructured(value) && (
        <p class="note">Was {revealHidden(shorten(before, 200)) || "empty"}</p>
      )}
    </div>
  );
}

/** A list's or an object's own fields cannot add or remove a part, so it can be typed whole. */
export function EditAsJson({ of: value, path, drafting }: Props) {
  const begin = () => {
    let whole = value;
    for (const [inner, typed] of drafting.draft.edits.filter(([one]) => isWithin(path, one))) {
      const rest = inner.slice(path.length);
      try {
        whole = replacedAt(whole, rest, typedLike(valueAt(value, rest), typed));
      } catch (error) {
        return drafting.setFaults([{ at: inner, message: (error as Error).message }]);
      }
    }
    drafting.edit(path, fieldText(whole));
  };
  return (
    <Button tone="quiet" label={`Edit as JSON: ${labelOf(path)}`} onClick={begin}>
      Edit as JSON
    </Button>
  );
}
