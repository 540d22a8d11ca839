import { useMemo, useState } from "preact/hooks";
import type { Approval, Diagnostic } from "../../api/types";
import { useKept } from "../../lib/kept";
import { blankDraft, caughtUp, differences, type Draft, draftName, type Fault } from "./draft";
import { isWithin, parsePath, parseRule, type Path, type Rule, spell } from "./paths";

/** A card's draft, with the ways to change it. It outlives a refresh and a reload. */
export interface Drafting {
  draft: Draft;
  /** The part of the draft that would be sent. */
  unsent: Draft;
  /** What may be edited, from the start of the action's edited field. */
  rules: Rule[];
  /** Somebody else has changed the approval since this person began to read it. */
  isOutdated: boolean;
  faults: Fault[];
  faultAt: (at: Path | string) => string | undefined;
  setFaults: (faults: Fault[]) => void;
  /** Replaces any edits inside `path` too. Without `typed`, it only takes them back. */
  edit: (path: Path, typed?: string) => void;
  drop: (index: number, isDropped: boolean) => void;
  give: (name: string, typed: string) => void;
  acknowledge: () => void;
  /** Forgets the draft. `read` is the approval as the person now knows it. */
  reset: (read?: Approval) => void;
}

const keyOf = (at: Path | string) => (typeof at === "string" ? `input ${at}` : spell(at));

/** Finds the field of each of the server's faults. */
export function placeFaults(diagnostics: Diagnostic[], { edits }: Draft): Fault[] {
  return diagnostics.map(({ path, message }) => {
    const [field, ...rest] = parsePath(path);
    if (field === "inputs" && rest.length) return { at: String(rest[0]), message };
    if (field !== "edits") return { message };
    // A schema or a guardrail refuses the whole call, which a lone edit must then have caused.
    return { at: rest.length ? rest : edits.length === 1 ? edits[0]?.[0] : undefined, message };
  });
}

export function useDraft(approval: Approval): Drafting {
  const [stored, store] = useKept<Draft>(draftName(approval.id));
  const [blank, setBlank] = useState(() => blankDraft(approval));
  const [found, setFound] = useState({ revision: 0, faults: [] as Fault[] });
  const draft = caughtUp(stored ?? blank, approval);
  const isEach = approval.action.type === "each";
  const rules = useMemo(
    () => approval.edit.map((rule) => [...(isEach ? [null] : []), ...parseRule(rule)]),
    [approval.edit, isEach],
  );
  // In another revision, a fault's index may name another item.
  const faults = found.revision === approval.revision ? found.faults : [];
  const setFaults = (next: Fault[]) => setFound({ revision: approval.revision, faults: next });
  const change = (part: Partial<Draft>, isMended: (at: Path | string) => boolean) => {
    store({ ...draft, ...part });
    setFaults(faults.filter(({ at }) => at !== undefined && !isMended(at)));
  };
  const inside = (outer: Path) => (at: Path | string) =>
    typeof at !== "string" && isWithin(outer, at);
  return {
    draft,
    unsent: differences(draft, approval),
    rules,
    isOutdated: draft.revision < approval.revision,
    faults,
    faultAt: (place) => faults.find(({ at }) => at && keyOf(at) === keyOf(place))?.message,
    setFaults,
    edit: (path, typed) => {
      const edits = draft.edits.filter(([other]) => !isWithin(path, other));
      change({ edits: typed === undefined ? edits : [...edits, [path, typed]] }, inside(path));
    },
    drop: (index, isDropped) => {
      const others = draft.drop.filter((one) => one !== index);
      change({ drop: isDropped ? [...others, index] : others }, inside([index]));
    },
    give: (name, typed) => {
      const others = draft.inputs.filter(([other]) => other !== name);
      change({ inputs: [...others, [name, typed]] }, (at) => at === name);
    },
    acknowledge: () => store({ ...draft, revision: approval.revision }),
    reset: (read) => {
      setBlank(read ? blankDraft(read) : { ...blankDraft(approval), revision: draft.revision });
      store(undefined);
      setFaults([]);
    },
  };
}
