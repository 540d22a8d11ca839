import { Variable as VariableIcon } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Variable } from "../../api/types";
import { RowTitle } from "../../ui/Table";
import { Time } from "../../ui/Time";
import { ShortValue } from "../../ui/Value";
import { SavedList } from "./SavedList";
import { VariableDialog } from "./VariableDialog";

export function Variables() {
  const [editing, setEditing] = useState<{ saved?: Variable }>();
  return (
    <>
      <SavedList<Variable>
        kind="variable"
        icon={VariableIcon}
        hint="Plain settings. A definition reads one as {{ vars.NAME }}."
        advice="Keep a price or a service's address here, so that one definition serves test and production."
        onEdit={(saved) => setEditing({ saved })}
        columns={[
          {
            label: "Name and value",
            look: "main",
            cell: (one) => (
              <>
                <RowTitle detail={one.description}>{one.name}</RowTitle>
                <ShortValue of={one.value} />
              </>
            ),
          },
          { label: "Updated", look: "number extra", cell: (one) => <Time of={one.updated_at} /> },
        ]}
      />
      {editing && <VariableDialog saved={editing.saved} onClose={() => setEditing(undefined)} />}
    </>
  );
}
