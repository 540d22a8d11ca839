import { useState } from "preact/hooks";
import { api, hasStatus, v1 } from "../../api/client";
import type { Variable } from "../../api/types";
import { ifUnchanged } from "../../api/unchanged";
import { FormDialog } from "../../ui/Dialog";
import { TextField } from "../../ui/fields";
import { useValueFields } from "../../ui/ValueFields";

interface Props {
  /** The one to change. Without it, a new one is made. */
  saved?: Variable;
  /** What the fields of a new one begin with. */
  suggested?: Partial<Variable>;
  onClose: () => void;
}

export function VariableDialog({ saved, suggested, onClose }: Props) {
  const start = saved ?? suggested;
  const [name, setName] = useState(start?.name ?? "");
  const [description, setDescription] = useState(start?.description ?? "");
  const value = useValueFields(start?.value);
  const save = async () => {
    const path = v1`/variables/${name.trim()}`;
    const body = { value: value.read(), description: description.trim() || undefined };
    if (saved) return ifUnchanged(path, saved, (headers) => api.put(path, body, headers));
    return api.put(path, body, { "If-None-Match": "*" }).catch((error: unknown) => {
      const advice = `There is a variable named ${name} already. Edit that one, or choose another name.`;
      throw hasStatus(error, 412) ? new Error(advice) : error;
    });
  };
  return (
    <FormDialog
      title={saved ? `Edit ${saved.name}` : "Add a variable"}
      verb="Save"
      onSubmit={save}
      onClose={onClose}
    >
      {!saved && (
        <TextField
          label="Name"
          isCode
          required
          placeholder="UNIT_PRICE"
          hint="Everybody in the workspace can read a variable. Keep a credential in a secret."
          value={name}
          onChange={setName}
        />
      )}
      {value.fields}
      <TextField
        label="Description"
        placeholder="Optional"
        value={description}
        onChange={setDescription}
      />
    </FormDialog>
  );
}
