import { History } from "lucide-preact";
import { api, v1 } from "../../api/client";
import type { Automation, Saved, Version } from "../../api/types";
import { ifUnchanged } from "../../api/unchanged";
import { useCan } from "../../lib/session";
import { Button } from "../../ui/Button";
import { Changes } from "../../ui/Changes";
import { confirm } from "../../ui/Dialog";
import { toast } from "../../ui/Toasts";
import { definitionText } from "../editor/yaml";

async function restore(automation: Automation, { version }: Version) {
  const path = v1`/automations/${automation.name}`;
  const { warnings = [] } = await ifUnchanged(path, automation, (headers) =>
    api.post<Saved>(`${path}/versions/${version}/restore`, undefined, headers),
  );
  toast(`Restored version ${version}.`);
  for (const { message } of warnings) toast(`Warning: ${message}`, "bad");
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
  const ask = () =>
    confirm({
      title: `Restore version ${version.version}?`,
      text: "It is saved as a new version, with the credentials that it had. That neither pauses nor resumes the automation. Runs under way finish on the version that they began with.",
      verb: "Restore",
      action: () => restore(automation, version),
    });
  return (
    <>
      <Changes
        before={before && definitionText(before.definition)}
        after={definitionText(version.definition)}
      />
      {canRestore && (
        <div class="row">
          <Button icon={History} onClick={ask}>
            Restore this version
          </Button>
        </div>
      )}
    </>
  );
}
