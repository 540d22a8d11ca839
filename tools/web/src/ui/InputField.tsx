import { asText } from "../api/json";
import type { InputSpec } from "../api/types";
import { SelectField, TextField } from "./fields";

interface Props {
  name: string;
  spec: InputSpec;
  error?: string;
  value: string;
  onChange: (text: string) => void;
}

/** The field for one of a trigger's or an approval's `inputs`. `typedInput` reads its text. */
export function InputField({ name, spec, ...state }: Props) {
  const { type = "string", required, description } = spec;
  const isJson = type === "object" || type === "array";
  const shape = `${required ? "Required" : "Optional"} ${type}${isJson ? ", as JSON" : ""}`;
  const hint = description ? `${description} · ${shape}` : shape;
  if (type === "boolean")
    return (
      <SelectField
        {...state}
        label={name}
        hint={hint}
        options={[
          ["", "Not given"],
          ["true", "Yes"],
          ["false", "No"],
        ]}
      />
    );
  // A field of one line would drop the line breaks of a default, or of what somebody else gave.
  const hasLines = isJson || asText(spec.default).includes("\n") || state.value.includes("\n");
  return (
    <TextField
      {...state}
      label={name}
      hint={hint}
      required={required}
      isCode={isJson}
      rows={hasLines ? 4 : undefined}
    />
  );
}
