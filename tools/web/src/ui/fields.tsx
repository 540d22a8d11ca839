import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { Reason } from "./Reason";

export interface Labelled {
  label: string;
  hint?: ComponentChildren;
  error?: string;
}

interface Wiring {
  id: string;
  "aria-describedby"?: string;
  "aria-invalid": boolean;
}

function Field({
  label,
  hint,
  error,
  children,
}: Labelled & { children: (wiring: Wiring) => ComponentChildren }) {
  const id = useId();
  const note = error ?? hint;
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({
        id,
        "aria-describedby": note ? `${id}-note` : undefined,
        "aria-invalid": Boolean(error),
      })}
      {note && (
        <p id={`${id}-note`} class={error ? "note bad" : "note"}>
          {error ? <Reason text={error} /> : hint}
        </p>
      )}
    </div>
  );
}

export interface TextLook extends Labelled {
  placeholder?: string;
  rows?: number;
  isCode?: boolean;
  /** Gives a phone's keyboard for addresses, or the browser's calendar. */
  holds?: "email" | "date";
  /** Tells a password manager whether to offer what it has. */
  secret?: "current-password" | "new-password";
  required?: boolean;
  disabled?: boolean;
  suggestions?: string[];
}

export function TextField(props: TextLook & { value: string; onChange: (text: string) => void }) {
  const { value, onChange, rows, isCode, secret, suggestions, placeholder, required, disabled } =
    props;
  // The parent may normalise the value, as "0." to 0, which must not disturb the typing.
  const [typed, setTyped] = useState<string | null>(null);
  const shared = {
    value: typed ?? value,
    placeholder,
    required,
    disabled,
    class: secret ? "covered" : isCode ? "code" : undefined,
    spellcheck: !isCode && !secret,
    autocapitalize: isCode || secret ? ("off" as const) : undefined,
    autocomplete: secret ?? "off",
    onInput: ({ currentTarget }: { currentTarget: HTMLInputElement | HTMLTextAreaElement }) => {
      if (currentTarget === document.activeElement) setTyped(currentTarget.value);
      onChange(currentTarget.value);
    },
    onBlur: () => setTyped(null),
  };
  return (
    <Field {...props}>
      {(wiring) => {
        if (rows) return <textarea {...wiring} {...shared} rows={rows} />;
        if (secret) return <input {...wiring} {...shared} type="password" />;
        if (props.holds === "date") return <input {...wiring} {...shared} type="date" />;
        if (props.holds === "email")
          return <input {...wiring} {...shared} inputMode="email" autocapitalize="off" />;
        if (!suggestions) return <input {...wiring} {...shared} />;
        return (
          <>
            <input {...wiring} {...shared} list={`${wiring.id}-list`} />
            <datalist id={`${wiring.id}-list`}>
              {suggestions.map((one) => (
                <option key={one} value={one} />
              ))}
            </datalist>
          </>
        );
      }}
    </Field>
  );
}

export type Options = (readonly [value: string, label: string])[];

interface Choice {
  value: string;
  options: Options;
  onChange: (value: string) => void;
}

/** A value that is none of the options is added to them, so that it is shown as it is. */
export function Select({
  value,
  options,
  onChange,
  label,
  ...wiring
}: Choice & Partial<Wiring> & { label?: string }) {
  const all = options.some(([known]) => known === value) ? options : [...options, [value, value]];
  return (
    <select
      {...wiring}
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      {all.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function SelectField({ value, options, onChange, ...labelled }: Labelled & Choice) {
  return (
    <Field {...labelled}>
      {(wiring) => <Select {...wiring} value={value} options={options} onChange={onChange} />}
    </Field>
  );
}

export function Toggle({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}) {
  return (
    <label class="toggle">
      <input
        type="checkbox"
        checked={checked}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      {label}
    </label>
  );
}

export function SearchBox({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (text: string) => void;
}) {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}
