import type { Approval } from "../../api/types";
import { InputField } from "../../ui/InputField";
import { givenText } from "./draft";
import { Fields } from "./Fields";
import type { Drafting } from "./useDraft";

/** Fields for the values that an approval asks for. Without `drafting`, what has been given. */
export function AskedInputs({ approval, drafting }: { approval: Approval; drafting?: Drafting }) {
  const asked = Object.entries(approval.asks_for);
  if (!asked.length || (!drafting && !approval.inputs)) return null;
  const typed = new Map(drafting?.draft.inputs);
  return (
    <fieldset class="stack">
      <legend class="label">{drafting ? "It asks for" : "Given inputs"}</legend>
      {drafting ? (
        asked.map(([name, spec]) => (
          <InputField
            key={name}
            name={name}
            spec={spec}
            error={drafting.faultAt(name)}
            value={typed.get(name) ?? givenText(approval, name)}
            onChange={(text) => drafting.give(name, text)}
          />
        ))
      ) : (
        <Fields of={approval.inputs} isCut={false} />
      )}
    </fieldset>
  );
}
