import { MessagesSquare, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, withQuery } from "../../api/client";
import { useNames } from "../../api/names";
import { LIVE } from "../../api/resource";
import type { Thread } from "../../api/types";
import { dollars } from "../../lib/format";
import { useNavigate, useQueryValue } from "../../lib/hooks";
import { useKeptText } from "../../lib/kept";
import { useCan } from "../../lib/session";
import { Button } from "../../ui/Button";
import { FormDialog } from "../../ui/Dialog";
import { SelectField, TextField, Toggle } from "../../ui/fields";
import { NoModel } from "../../ui/NoModel";
import { Empty } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { Paged } from "../../ui/Paged";
import { Tag } from "../../ui/Status";
import { RowTitle, Table } from "../../ui/Table";
import { Time } from "../../ui/Time";

function NewThread({ onClose }: { onClose: () => void }) {
  const navigate = useNavigate();
  const models = useNames("models");
  const available = [...useNames("connectors"), "sandbox"];
  const [text, setText] = useKeptText("new thread");
  const [chosen, setModel] = useState("default");
  const model = models.includes(chosen) ? chosen : (models[0] ?? chosen);
  const [tools, setTools] = useState<string[]>([]);
  const [shared, setShared] = useState(false);
  const start = async () => {
    const { id } = await api.post<Thread>("/v1/threads", { text, model, tools, shared });
    setText("");
    navigate(`/threads/${id}`);
  };
  return (
    <FormDialog title="New thread" verb="Start" onSubmit={start} onClose={onClose}>
      <NoModel />
      <TextField label="Message" rows={4} required value={text} onChange={setText} />
      <SelectField
        label="Model"
        value={model}
        options={models.map((name) => [name, name])}
        onChange={setModel}
      />
      <fieldset class="field">
        <legend class="label">Tools</legend>
        <div class="row toggles">
          {available.map((name) => (
            <Toggle
              key={name}
              label={name}
              checked={tools.includes(name)}
              onChange={(isOn) =>
                setTools(isOn ? [...tools, name] : tools.filter((one) => one !== name))
              }
            />
          ))}
        </div>
      </fieldset>
      <Toggle label="Share it with the workspace" checked={shared} onChange={setShared} />
    </FormDialog>
  );
}

export function ThreadTags({ thread }: { thread: Thread }) {
  return (
    <span class="status">
      {thread.status === "running" && <Tag tone="busy">Working</Tag>}
      {thread.archived && <Tag>Archived</Tag>}
      <Tag>{thread.shared || thread.automation ? "Shared" : "Private"}</Tag>
    </span>
  );
}

export function ThreadList() {
  const isMember = useCan("member");
  const [automations, setAutomations] = useQueryValue("automations");
  const [archived, setArchived] = useQueryValue("archived");
  const [isStarting, setStarting] = useState(false);
  const empty = (
    <Empty
      icon={MessagesSquare}
      title="No threads yet"
      actions={isMember && <Button onClick={() => setStarting(true)}>Start one</Button>}
    >
      A thread is a conversation with an agent that keeps its history and its files. It is private
      until it is shared.
    </Empty>
  );
  return (
    <Page
      title="Threads"
      actions={
        isMember && (
          <Button tone="primary" icon={Plus} onClick={() => setStarting(true)}>
            New thread
          </Button>
        )
      }
    >
      <div class="toolbar toggles">
        <Toggle
          label="Show automations' threads"
          checked={Boolean(automations)}
          onChange={(isOn) => setAutomations(isOn ? "true" : "")}
        />
        <Toggle
          label="Show archived"
          checked={Boolean(archived)}
          onChange={(isOn) => setArchived(isOn ? "true" : "")}
        />
      </div>
      <Paged<Thread>
        path={withQuery("/v1/threads", { automations, archived })}
        every={2 * LIVE}
        empty={empty}
      >
        {(threads) => (
          <Table
            label="Threads"
            rows={threads}
            keyOf={(one) => one.id}
            columns={[
              {
                label: "Thread",
                look: "main",
                cell: (one) => (
                  <RowTitle href={`/threads/${one.id}`} detail={one.automation ?? one.created_by}>
                    {one.title || "Untitled"}
                  </RowTitle>
                ),
              },
              { label: "State", cell: (one) => <ThreadTags thread={one} /> },
              { label: "Cost", look: "number extra", cell: (one) => dollars(one.cost_usd) },
              {
                label: "Updated",
                look: "number extra",
                cell: (one) => <Time of={one.updated_at} />,
              },
            ]}
          />
        )}
      </Paged>
      {isStarting && <NewThread onClose={() => setStarting(false)} />}
    </Page>
  );
}
