import { v1 } from "../../api/client";
import { LIVE } from "../../api/resource";
import type { Automation, Version } from "../../api/types";
import { lazily } from "../../ui/lazily";
import { Paged } from "../../ui/Paged";
import { Tag } from "../../ui/Status";
import { Time } from "../../ui/Time";
import { Fold } from "../../ui/Value";

const VersionChanges = lazily(async () => (await import("./VersionChanges")).VersionChanges);

export function Versions({ automation }: { automation: Automation }) {
  const summary = ({ version, created_by, created_at }: Version) => (
    <>
      <strong>Version {version}</strong>
      {version === automation.version && <Tag tone="good">Current</Tag>}
      <span class="muted grow clipped">{created_by}</span>
      <span class="muted">
        <Time of={created_at} />
      </span>
    </>
  );
  return (
    <Paged<Version>
      every={2 * LIVE}
      path={v1`/automations/${automation.name}/versions`}
      empty={null}
    >
      {(versions) => (
        <div class="card">
          {versions.map((one, at) => (
            <Fold key={one.version} look="fold-row" summary={summary(one)}>
              {() => (
                <VersionChanges version={one} before={versions[at + 1]} automation={automation} />
              )}
            </Fold>
          ))}
        </div>
      )}
    </Paged>
  );
}
