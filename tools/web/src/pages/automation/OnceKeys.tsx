import { KeySquare } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, v1, withQuery } from "../../api/client";
import { LIVE } from "../../api/resource";
import type { OnceKey } from "../../api/types";
import { Button } from "../../ui/Button";
import { confirm, FormDialog } from "../../ui/Dialog";
import { type Options, Select, SelectField, TextField } from "../../ui/fields";
import { Empty } from "../../ui/Notice";
import { Section } from "../../ui/Page";
import { Paged } from "../../ui/Paged";
import { Status } from "../../ui/Status";
import { RowTitle, Table } from "../../ui/Table";
import { Time } from "../../ui/Time";
import { keyPath } from "./keyPath";

const STATUSES: Options = [
  ["", "Any status"],
  ["finished", "Finished"],
  ["held", "Held by a run"],
  ["unfinished", "Unfinished, and may have written"],
];

const CONSEQUENCE = "The next run does its item again, and repeats whatever that has written.";

interface Props {
  name: string;
  /** The ids of the steps that have `once_by`. */
  steps: string[];
}

const free = async (name: string, step: string, key: string) =>
  api.delete(keyPath(v1`/automations/${name}/once-keys/${step}`, key));

/** The list has no useful order, so one key among thousands is freed by typing it. */
function FreeDialog({ name, steps, onClose }: Props & { onClose: () => void }) {
  const [step, setStep] = useState(steps[0] ?? "");
  const [key, setKey] = useState("");
  return (
    <FormDialog
      title="Free a key"
      verb="Free it"
      isDangerous
      onSubmit={() => free(name, step, key)}
      onClose={onClose}
    >
      <SelectField
        label="Step"
        value={step}
        options={steps.map((id) => [id, id])}
        onChange={setStep}
      />
      <TextField label="Key" isCode required hint={CONSEQUENCE} value={key} onChange={setKey} />
    </FormDialog>
  );
}

function Keys({ of: keys, name }: { of: OnceKey[]; name: string }) {
  const ask = ({ id, step, key }: OnceKey) =>
    confirm({
      title: `Free ${key}?`,
      text: CONSEQUENCE,
      verb: "Free it",
      action: () => free(name, step, id),
    });
  return (
    <Table
      label="Taken keys"
      rows={keys}
      keyOf={({ step, id }) => `${step} ${id}`}
      columns={[
        {
          label: "Key",
          look: "main",
          cell: (one) => (
            <RowTitle href={`/runs/${one.run_id}`} detail={one.step}>
              {one.key}
            </RowTitle>
          ),
        },
        { label: "Status", cell: (one) => <Status of={one.status} /> },
        { label: "Changed", look: "number extra", cell: (one) => <Time of={one.updated_at} /> },
        { label: "Expires", look: "number extra", cell: (one) => <Time of={one.expires_at} /> },
        {
          label: "Actions",
          look: "controls",
          cell: (one) => (
            <Button tone="quiet" label={`Free ${one.key}`} onClick={() => ask(one)}>
              Free
            </Button>
          ),
        },
      ]}
    />
  );
}

export function OnceKeys({ name, steps }: Props) {
  const [step, setStep] = useState("");
  const [status, setStatus] = useState("");
  const [isFreeing, setFreeing] = useState(false);
  return (
    <Section
      title="Once-only keys"
      hint="A step with once_by leaves out each item whose key is here."
      actions={<Button onClick={() => setFreeing(true)}>Free a key</Button>}
    >
      <div class="toolbar">
        <Select
          label="Of step"
          value={step}
          options={[["", "Any step"], ...steps.map((id) => [id, id] as const)]}
          onChange={setStep}
        />
        <Select label="With status" value={status} options={STATUSES} onChange={setStatus} />
      </div>
      <Paged<OnceKey>
        path={withQuery(v1`/automations/${name}/once-keys`, { step, status })}
        every={2 * LIVE}
        empty={<Empty icon={KeySquare} title={step || status ? "No key fits" : "No keys yet"} />}
      >
        {(keys) => <Keys of={keys} name={name} />}
      </Paged>
      {isFreeing && <FreeDialog name={name} steps={steps} onClose={() => setFreeing(false)} />}
    </Section>
  );
}
