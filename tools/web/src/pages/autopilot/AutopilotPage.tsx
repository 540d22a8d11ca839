import { Plus, Radar } from "lucide-preact";
import { useState } from "preact/hooks";
import { v1 } from "../../api/client";
import { LIVE, useResource } from "../../api/resource";
import type { Automation, PageOf, WatcherMessage } from "../../api/types";
import { count } from "../../lib/format";
import { useCan } from "../../lib/session";
import { stateOf } from "../../lib/state";
import { LinkButton } from "../../ui/Button";
import { Composer } from "../../ui/Chat";
import { Empty, Loaded } from "../../ui/Notice";
import { Page, Section } from "../../ui/Page";
import { Status } from "../../ui/Status";
import { RowTitle, Table } from "../../ui/Table";
import { Time } from "../../ui/Time";
import { Exchange, sendMessage } from "./Exchange";

function Asked({ sent, title }: { sent: WatcherMessage; title: string }) {
  const [message, setMessage] = useState(sent);
  const recent = useResource<PageOf<WatcherMessage>>(
    message.ended_at ? null : v1`/automations/${sent.automation}/messages?limit=10`,
    LIVE / 2,
  );
  const answered = recent.data?.items.find((one) => one.id === sent.id && one.ended_at);
  if (answered) setMessage(answered);
  return <Exchange message={message} title={title} />;
}

function Chat({ watchers }: { watchers: Automation[] }) {
  const [sent, setSent] = useState<WatcherMessage[]>([]);
  const send = async (text: string) => setSent([await sendMessage("/v1/chat", text), ...sent]);
  const titleOf = (name: string) => watchers.find((one) => one.name === name)?.title ?? name;
  return (
    <Section
      title="Chat with @reeve"
      hint={`Begin with a watcher's name, as in “@reeve ${watchers[0]?.title ?? ""}, what is new?”`}
    >
      <Composer
        to="/v1/chat"
        label="Message to @reeve"
        placeholder="@reeve"
        start="@reeve "
        onSend={send}
      />
      {sent.map((one) => (
        <Asked key={one.id} sent={one} title={titleOf(one.automation)} />
      ))}
    </Section>
  );
}

export function AutopilotPage() {
  const isMember = useCan("member");
  const automations = useResource<PageOf<Automation>>("/v1/automations?limit=1000", 4 * LIVE);
  const watchers = automations.data?.items.filter((one) => one.stimulus.autopilot) ?? [];
  const empty = (
    <Empty
      icon={Radar}
      title="No watchers yet"
      actions={
        isMember && (
          <LinkButton href="/new/automation?example=pr-watch">
            Begin from the PR Watch example
          </LinkButton>
        )
      }
    >
      Say in plain words what to watch for. A watcher looks by itself, stays quiet while all is
      well, and acts or asks when it is not.
    </Empty>
  );
  return (
    <Page
      title="Autopilot"
      actions={
        isMember && (
          <LinkButton tone="primary" icon={Plus} href="/new/automation?trigger=autopilot">
            New watcher
          </LinkButton>
        )
      }
    >
      <Loaded of={automations}>
        {() =>
          !watchers.length ? (
            empty
          ) : (
            <div class="sections">
              {isMember && <Chat watchers={watchers} />}
              <Section title="Watchers">
                <Table
                  label="Watchers"
                  rows={watchers}
                  keyOf={(one) => one.name}
                  columns={[
                    {
                      label: "Watcher",
                      look: "main",
                      cell: (one) => (
                        <RowTitle
                          href={`/automations/${one.name}`}
                          detail={`Tells you when ${one.stimulus.autopilot?.tell_me_when ?? ""}`}
                        >
                          {one.title}
                        </RowTitle>
                      ),
                    },
                    { label: "State", cell: (one) => <Status of={stateOf(one)} /> },
                    {
                      label: "Quiet checks, 7 days",
                      look: "number extra",
                      cell: (one) => count(one.stats.quiet_checks),
                    },
                    {
                      label: "Failed checks",
                      look: "number extra",
                      cell: (one) => count(one.stats.failed_checks ?? 0),
                    },
                    {
                      label: "Next check",
                      look: "number extra",
                      cell: (one) => <Time of={one.next_run_at} />,
                    },
                  ]}
                />
              </Section>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
