import { useRef } from "preact/hooks";
import { plural } from "../../lib/format";
import { TextField } from "../../ui/fields";

/** What a text area makes of line breaks. */
const asShown = (text: string) => text.replace(/\r\n?/g, "\n");

/** A token that was copied with the end of its line does not end in a line break. A PEM key does. */
export const secretOf = (text: string) => /^(.*)\r?\n$/.exec(text)?.[1] ?? text;

interface Props {
  isNew: boolean;
  typed: string;
  onChange: (typed: string) => void;
}

/** Covered like a password, and unlike a password field it keeps line breaks. */
export function SecretValue({ isNew, typed, onChange }: Props) {
  const pasted = useRef("");
  const value = secretOf(typed);
  const size = `${plural(value.trimEnd().split("\n").length, "line")}, ${plural(value.length, "character")}.`;
  const advice = isNew
    ? "It is stored encrypted, and never shown again."
    : "Leave it empty to keep the value.";
  return (
    <div onPaste={({ clipboardData }) => (pasted.current = clipboardData?.getData("text") ?? "")}>
      <TextField
        label="Value"
        secret="new-password"
        rows={3}
        required={isNew}
        hint={value ? size : advice}
        value={asShown(typed)}
        onChange={(text) => onChange(asShown(pasted.current) === text ? pasted.current : text)}
      />
    </div>
  );
}
