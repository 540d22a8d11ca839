import { asText, parseJson, writeJson } from "../api/json";
import type { InputSpec } from "../api/types";
import { type Labelled, type Options, SelectField, TextField, Toggle } from "./fields";
import { FileField } from "./Files";

interface State {
  error?: string;
  value: string;
  onChange: (text: string) => void;
}

const YES_OR_NO: Options = [
  ["true", "Yes"],
  ["false", "No"],
];

/** A box for each choice. The text is the JSON of those that are ticked. */
function ManyChoices(props: Labelled & State & { choices: unknown[] }) {
  const { label, hint, error, value, onChange, choices } = props;
  const listed = value.startsWith("[") ? (parseJson(value) as unknown[]) : [];
  const isTicked = (choice: unknown) => listed.map(asText).includes(asText(choice));
  const tick = (changed: unknown, ticked: boolean) =>
    onChange(writeJson(choices.filter((one) => (one === changed ? ticked : isTicked(one)))));
  return (
    <fieldset class="field">
      <legend class="label">{label}</legend>
      {choices.map((choice) => (
        <Toggle
          key={asText(choice)}
          label={asText(choice)}
          checked={isTicked(choice)}
          onChange={(ticked) => tick(choice, ticked)}
        />
      ))}
      <p class={error ? "note bad" : "note"}>{error ?? hint}</p>
    </fieldset>
  );
}

/** The field for one of a trigger's or an approval's `inputs`. `typedInput` reads its text. */
export function InputField({ name, spec, ...state }: State & { name: string; spec: InputSpec }) {
  const { type = "string", label = name, required, description, choices } = spec;
  const isJson = !choices && (type === "object" || type === "array");
  const need = required ? "Required" : "Optional";
  const shape = choices ? need : `${need} ${type}${isJson ? ", as JSON" : ""}`;
  const hint = description ? `${description} · ${shape}` : shape;
  if (type === "file")
    return <FileField {...state} label={label} hint={hint} required={required} />;
  if (choices && type === "array")
    return <ManyChoices {...state} label={label} hint={hint} choices={choices} />;
  if (choices || type === "boolean") {
    const options = choices?.map((one) => [asText(one), asText(one)] as const) ?? YES_OR_NO;
    return (
      <SelectField {...state} label={label} hint={hint} options={[["", "Not given"], ...options]} />
    );
  }
  // A field of one line would drop the line breaks of a default, or of what somebody else gave.
  const hasLines = asText(spec.default).includes("\n") || state.value.includes("\n");
  return (
    <TextField
      {...state}
      label={label}
      hint={hint}
      required={required}
      isCode={isJson}
      holds={type === "email" || type === "date" ? type : undefined}
      rows={isJson || type === "text" || hasLines ? 4 : undefined}
    />
  );
}
