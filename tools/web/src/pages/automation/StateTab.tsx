import { Database, Pencil, Plus, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, hasStatus, v1 } from "../../api/client";
import { LIVE, useResource } from "../../api/resource";
import type { Automation, StateEntry } from "../../api/types";
import { useCan } from "../../lib/session";
import { everyStep } from "../../lib/steps";
import { Button } from "../../ui/Button";
import { confirm } from "../../ui/Dialog";
import { SearchBox } from "../../ui/fields";
import { Empty, Loaded } from "../../ui/Notice";
import { Section } from "../../ui/Page";
import { Paged } from "../../ui/Paged";
import { RowTitle, Table } from "../../ui/Table";
import { Time } from "../../ui/Time";
import { ShortValue } from "../../ui/Value";
import { keyPath } from "./keyPath";
import { OnceKeys } from "./OnceKeys";
import { StateDialog } from "./StateDialog";

interface ListProps {
  path: string;
  onEdit: (entry: StateEntry) => void;
}

function Entries({ of: entries, path, onEdit }: ListProps & { of: StateEntry[] }) {
  const isMember = useCan("member");
  const remove = ({ key }: StateEntry) =>
    confirm({
      title: `Delete ${key}?`,
      text: "The next run finds nothing under this key.",
      verb: "Delete",
      action: async () => api.delete(keyPath(path, key)),
    });
  const controls = (one: StateEntry) => (
    <>
      <Button tone="quiet" icon={Pencil} label={`Edit ${one.key}`} onClick={() => onEdit(one)} />
      <Button tone="quiet" icon={Trash2} label={`Delete ${one.key}`} onClick={() => remove(one)} />
    </>
  );
  const changed = ({ run_id, updated_at }: StateEntry) =>
    run_id ? (
      <a href={`/runs/${run_id}`} title="Open the run that changed it">
        <Time of={updated_at} />
      </a>
    ) : (
      <Time of={updated_at} />
    );
  return (
    <Table
      label="Stored keys"
      rows={entries}
      keyOf={({ key }) => key}
      columns={[
        {
          label: "Key and value",
          look: "main",
          cell: (one) => (
            <>
              <RowTitle>{one.key}</RowTitle>
              <ShortValue of={one.value} />
            </>
          ),
        },
        { label: "Changed", look: "number extra", cell: changed },
        { label: "Expires", look: "number extra", cell: (one) => <Time of={one.expires_at} /> },
        isMember && { label: "Actions", look: "controls", cell: controls },
      ]}
    />
  );
}

function Found({ wanted, ...list }: ListProps & { wanted: string }) {
  const entry = useResource<StateEntry>(`${list.path}/${encodeURIComponent(wanted)}`);
  if (hasStatus(entry.error, 404)) return <p class="muted">Nothing is kept under that key.</p>;
  return <Loaded of={entry}>{(one) => <Entries of={[one]} {...list} />}</Loaded>;
}

function State({ name }: { name: string }) {
  const isMember = useCan("member");
  const [editing, setEditing] = useState<{ entry?: StateEntry }>();
  const [typed, setTyped] = useState("");
  const [wanted, setWanted] = useState("");
  const list: ListProps = {
    path: v1`/automations/${name}/state`,
    onEdit: (entry) => setEditing({ entry }),
  };
  const add = (
    <Button icon={Plus} onClick={() => setEditing({})}>
      Set a key
    </Button>
  );
  return (
    <Section title="State" hint="What its runs keep for later ones." actions={isMember && add}>
      <form
        class="toolbar"
        onSubmit={(event) => {
          event.preventDefault();
          setWanted(/^\.\.?$/.test(typed) ? "" : typed);
        }}
      >
        <SearchBox
          label="A whole key"
          value={typed}
          onChange={(text) => {
            setTyped(text);
            if (!text) setWanted("");
          }}
        />
        <Button submits>Look up</Button>
      </form>
      {wanted ? (
        <Found wanted={wanted} {...list} />
      ) : (
        <Paged<StateEntry>
          path={list.path}
          every={2 * LIVE}
          limit={20}
          empty={<Empty icon={Database} title="Nothing is kept" />}
        >
          {(entries) => <Entries of={entries} {...list} />}
        </Paged>
      )}
      {editing && (
        <StateDialog path={list.path} entry={editing.entry} onClose={() => setEditing(undefined)} />
      )}
    </Section>
  );
}

export function StateTab({ automation }: { automation: Automation }) {
  const isAdmin = useCan("admin");
  const steps = everyStep(automation).flatMap(({ id, hasOnceKeys }) => (hasOnceKeys ? id : []));
  return (
    <div class="sections">
      <State name={automation.name} />
      {isAdmin && steps.length > 0 && <OnceKeys name={automation.name} steps={steps} />}
    </div>
  );
}
