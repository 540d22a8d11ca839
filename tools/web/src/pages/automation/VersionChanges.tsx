import { diffLines } from "diff";
import { History } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { api, v1 } from "../../api/client";
import type { Automation, Version } from "../../api/types";
import { useCan } from "../../lib/session";
import { Button } from "../../ui/Button";
import { confirm } from "../../ui/Dialog";
import { definitionText } from "../editor/yaml";

const MOST_EDITS = 2000;
const LINES_AROUND = 3;

function abridged(unchanged: string): string {
  const lines = unchanged.split(/(?<=\n)/);
  if (lines.length <= 2 * LINES_AROUND + 1) return unchanged;
  return [...lines.slice(0, LINES_AROUND), "…\n", ...lines.slice(-LINES_AROUND)].join("");
}

export function VersionChanges({
  version,
  before,
  automation,
}: {
  version: Version;
  before?: Version;
  automation: Automation;
}) {
  const canRestore = useCan("member") && version.version !== automation.version;
  const parts = useMemo(() => {
    const text = definitionText(version.definition);
    const changes =
      before && diffLines(definitionText(before.definition), text, { maxEditLength: MOST_EDITS });
    if (!changes) return [{ value: text, added: false, removed: false }];
    return changes.map((part) =>
      part.added || part.removed ? part : { ...part, value: abridged(part.value) },
    );
  }, [version, before]);
  const restore = () =>
    confirm({
      title: `Restore version ${version.version}?`,
      text: "It is saved as a new version. Runs under way finish on the one that they began with.",
      verb: "Restore",
      action: () => api.put(v1`/automations/${automation.name}`, version.definition),
    });
  return (
    <>
      <div class="value">
        <pre class="changes">
          {parts.map(({ value, added, removed }, at) => {
            const Part = added ? "ins" : removed ? "del" : "span";
            return (
              <Part key={at}>
                {value.replace(/^(?=.)/gm, added ? "+ " : removed ? "- " : "  ")}
              </Part>
            );
          })}
        </pre>
      </div>
      {canRestore && (
        <div class="row">
          <Button icon={History} onClick={restore}>
            Restore this version
          </Button>
        </div>
      )}
    </>
  );
}
