import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { writeJson } from "../../api/json";
import type { StateEntry } from "../../api/types";
import { duration } from "../../lib/format";
import { FormDialog } from "../../ui/Dialog";
import { TextField } from "../../ui/fields";
import { useValueFields } from "../../ui/ValueFields";
import { keyPath } from "./keyPath";

const MASK = "********";

interface Props {
  /** Of the automation's state. */
  path: string;
  entry?: StateEntry;
  onClose: () => void;
}

export function StateDialog({ path, entry, onClose }: Props) {
  const [key, setKey] = useState(entry?.key ?? "");
  const [ttl, setTtl] = useState(
    entry?.expires_at ? duration(Date.parse(entry.expires_at) - Date.now()) : "",
  );
  const value = useValueFields(entry?.value);
  const save = async () => {
    const body = { value: value.read(), ttl: ttl.trim() || undefined };
    const own = keyPath(path, key);
    if (entry && writeJson(entry.value).includes(MASK) && writeJson(body.value).includes(MASK))
      throw new Error(`${MASK} stands for a hidden value, and would replace it. Write it out.`);
    if (entry && (await api.get<StateEntry>(own)).updated_at !== entry.updated_at)
      throw new Error("It has been changed since this page showed it. Close this, and look again.");
    return api.put(own, body);
  };
  return (
    <FormDialog
      title={entry ? `Edit ${entry.key}` : "Set a key"}
      verb="Save"
      onSubmit={save}
      onClose={onClose}
    >
      {!entry && (
        <TextField
          label="Key"
          isCode
          required
          hint="If it has a value already, that is replaced."
          value={key}
          onChange={setKey}
        />
      )}
      {value.fields}
      <TextField
        label="Keep it for"
        placeholder="For ever"
        hint="From now, such as 12h or 30d."
        value={ttl}
        onChange={setTtl}
      />
    </FormDialog>
  );
}
