import { applyPatch, structuredPatch } from "diff";
import { useNavigate } from "../../lib/hooks";
import { Button } from "../../ui/Button";
import { Changes } from "../../ui/Changes";
import { Notice } from "../../ui/Notice";
import { keepUnsavedAt, type Original, type Unsaved } from "./unsaved";

interface Props {
  kind: string;
  unsaved: Unsaved;
  /** What the server has now: nothing, if it was deleted. */
  current?: Original;
  onSettle: (unsaved: Unsaved | undefined) => void;
}

/** Somebody has saved or deleted the definition under a draft, whose author now has to choose. */
export function Conflict({ kind, unsaved: { text, base }, current, onSettle }: Props) {
  const navigate = useNavigate();
  if (!current) {
    const startAnew = () => {
      const url = `/new/${kind}?from=deleted`;
      keepUnsavedAt(url, { text, base: { text: "" } });
      onSettle(undefined);
      navigate(url);
    };
    return (
      <Notice
        tone="warn"
        title="Somebody has deleted this since your draft began"
        actions={<Button onClick={startAnew}>Make my draft a new {kind}</Button>}
      />
    );
  }
  const theirs = structuredPatch("", "", base.text, current.text, "", "", { context: 1 });
  const merged = applyPatch(text, theirs);
  return (
    <div class="stack" role="group" aria-label="Somebody else's changes">
      <Notice tone="warn" title="Somebody has saved this since your draft began">
        <p>Your draft is still here. It cannot be saved until you choose what becomes of this:</p>
      </Notice>
      <Changes before={base.text} after={current.text} />
      <div class="row">
        {merged !== false && (
          <Button tone="primary" onClick={() => onSettle({ text: merged, base: current })}>
            Add it to my draft
          </Button>
        )}
        <Button isGuarded onClick={() => onSettle({ text, base: current })}>
          Go on without it
        </Button>
      </div>
    </div>
  );
}
