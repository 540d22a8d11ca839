import type { ComponentChildren } from "preact";

export interface Column<T> {
  label: string;
  cell: (row: T) => ComponentChildren;
  /** `main` takes the spare width, `extra` is left out on a phone, and `controls` has no heading. */
  look?: "main" | "extra" | "number" | "number extra" | "controls";
}

interface Props<T> {
  label: string;
  rows: T[];
  columns: (Column<T> | false)[];
  keyOf: (row: T) => string | number;
}

export function Table<T>({ label, rows, columns, keyOf }: Props<T>) {
  const shown = columns.filter((column) => column !== false);
  return (
    <div class="card table">
      <table aria-label={label}>
        <thead>
          <tr>
            {shown.map(({ label, look }) => (
              <th key={label} class={look} scope="col">
                {look === "controls" ? <span class="unseen">{label}</span> : label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {shown.map(({ label, look, cell }) => (
                <td key={label} class={look}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A row's name. With `href` or `onOpen`, the whole row opens it. */
export function RowTitle({
  href,
  onOpen,
  detail,
  children,
}: {
  href?: string;
  onOpen?: () => void;
  detail?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <>
      <div class="row-title">
        {href ? (
          <a class="row-link" href={href}>
            {children}
          </a>
        ) : onOpen ? (
          <button type="button" class="row-link" onClick={onOpen}>
            {children}
          </button>
        ) : (
          children
        )}
      </div>
      {detail && <div class="row-detail">{detail}</div>}
    </>
  );
}
