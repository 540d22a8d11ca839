import { v1 } from "../../api/client";
import { LIVE, useResource } from "../../api/resource";
import type { Automation, Polling } from "../../api/types";
import { count } from "../../lib/format";
import { Loaded, Notice } from "../../ui/Notice";
import { Facts, Section } from "../../ui/Page";
import { Reason } from "../../ui/Reason";
import { Time } from "../../ui/Time";
import { Value } from "../../ui/Value";

const OUTCOMES: Partial<Record<string, string>> = {
  noted: "Noted what was there",
  nothing_new: "Nothing new",
  found: "Found new items",
  failed: "Failed",
};

export function FailedPoll({ automation: { last_poll: poll } }: { automation: Automation }) {
  if (!poll?.error) return null;
  return (
    <Notice
      tone="bad"
      title={
        poll.failures > 1 ? `Its last ${count(poll.failures)} polls failed` : "Its last poll failed"
      }
    >
      <p class="prose">
        <Reason text={poll.error.message} />
      </p>
    </Notice>
  );
}

function LastPoll({ polling: { phase, waiting, last_poll: poll } }: { polling: Polling }) {
  return (
    <Section title="Last poll">
      {phase === "reading" && <Notice title="A poll is under way" />}
      {phase === "starting" && <Notice title={`New items that wait to start: ${count(waiting)}`} />}
      {poll?.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          <p class="prose">
            <Reason text={warning} />
          </p>
        </Notice>
      ))}
      {poll && (
        <div class="card padded">
          <Facts
            facts={[
              ["Result", OUTCOMES[poll.outcome] ?? poll.outcome],
              ["When", <Time key="when" of={poll.ended_at} />],
              ["Items listed", count(poll.listed)],
              ["Runs started", count(poll.started)],
              ["Left for a later poll", poll.left > 0 && count(poll.left)],
            ]}
          />
        </div>
      )}
    </Section>
  );
}

export function PollTab({ automation }: { automation: Automation }) {
  const resource = useResource<Polling>(v1`/automations/${automation.name}/poll`, LIVE);
  return (
    <Loaded of={resource}>
      {(polling) => (
        <>
          <LastPoll polling={polling} />
          {polling.newest_item && (
            <Section
              title="Newest item"
              hint="A run reads its item as stimulus. A dry run takes this one."
            >
              <Value of={polling.newest_item.value ?? polling.newest_item.id} />
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}
