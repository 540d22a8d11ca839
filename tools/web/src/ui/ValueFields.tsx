import { useState } from "preact/hooks";
import { parseTypedJson, writeJson } from "../api/json";
import { SelectField, TextField } from "./fields";

/** Fields for a value of any type, and the function that reads them. That throws for bad JSON. */
export function useValueFields(start: unknown = "") {
  const startText = typeof start === "string" ? start : writeJson(start, 2);
  const [type, setType] = useState(typeof start === "string" ? "text" : "json");
  const [text, setText] = useState(startText);
  const fields = (
    <>
      <SelectField
        label="Type"
        value={type}
        options={[
          ["text", "Text"],
          ["json", "A number, true, false, a list or an object, as JSON"],
        ]}
        onChange={setType}
      />
      <TextField label="Value" isCode={type === "json"} rows={4} value={text} onChange={setText} />
    </>
  );
  return { fields, read: () => (type === "text" ? text : parseTypedJson(text, "The value")) };
}
