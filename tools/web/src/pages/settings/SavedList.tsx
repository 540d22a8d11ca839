import { type LucideIcon, Pencil, Plus, Trash2 } from "lucide-preact";
import { api, v1 } from "../../api/client";
import type { Saved } from "../../api/types";
import { ifUnchanged } from "../../api/unchanged";
import { words } from "../../lib/format";
import { useCan } from "../../lib/session";
import { Button, LinkButton } from "../../ui/Button";
import { confirm } from "../../ui/Dialog";
import { Fault } from "../../ui/Fault";
import { Empty } from "../../ui/Notice";
import { Section } from "../../ui/Page";
import { Paged } from "../../ui/Paged";
import { type Column, Table } from "../../ui/Table";

interface Props<T> {
  kind: string;
  icon: LucideIcon;
  hint: string;
  /** What an empty list says to do first. */
  advice: string;
  columns: Column<T>[];
  /** Opens a dialog in place of the editor. It gets nothing for a new one. */
  onEdit?: (saved?: T) => void;
}

/** The list of one kind of definition, which admins manage. */
export function SavedList<T extends Saved>({
  kind,
  icon,
  hint,
  advice,
  columns,
  onEdit,
}: Props<T>) {
  const isAdmin = useCan("admin");
  const title = `${words(kind)}s`;
  const remove = (saved: T) => {
    const path = v1`/${kind}s/${saved.name}`;
    confirm({
      title: `Delete ${saved.name}?`,
      text: `Whatever relies on this ${kind} stops working.`,
      verb: "Delete",
      action: () => ifUnchanged(path, saved, (headers) => api.delete(path, headers)),
    });
  };
  const add = onEdit ? (
    <Button tone="primary" icon={Plus} onClick={() => onEdit()}>
      Add {kind}
    </Button>
  ) : (
    <LinkButton tone="primary" icon={Plus} href={`/new/${kind}`}>
      Add {kind}
    </LinkButton>
  );
  const controls = (saved: T) => {
    const edit = { tone: "quiet", icon: Pencil, label: `Edit ${saved.name}` } as const;
    return (
      <>
        {onEdit ? (
          <Button {...edit} onClick={() => onEdit(saved)} />
        ) : (
          <LinkButton {...edit} href={`/edit/${kind}/${saved.name}`} />
        )}
        <Button
          tone="quiet"
          icon={Trash2}
          label={`Delete ${saved.name}`}
          onClick={() => remove(saved)}
        />
      </>
    );
  };
  return (
    <Section title={title} hint={hint} actions={isAdmin && add}>
      <Paged<T>
        path={v1`/${kind}s`}
        empty={
          <Empty icon={icon} title={`No ${kind}s yet`}>
            {isAdmin ? advice : "An admin can add one."}
          </Empty>
        }
      >
        {(rows) => (
          <>
            {rows.map((one) => (
              <Fault key={one.name} of={one} />
            ))}
            <Table
              label={title}
              rows={rows}
              keyOf={({ name }) => name}
              columns={[
                ...columns,
                isAdmin && { label: "Actions", look: "controls", cell: controls },
              ]}
            />
          </>
        )}
      </Paged>
    </Section>
  );
}
