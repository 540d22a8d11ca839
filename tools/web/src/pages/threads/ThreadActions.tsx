import { Archive, Lock, Pencil, Trash2, Users } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, v1 } from "../../api/client";
import type { Thread } from "../../api/types";
import { useNavigate } from "../../lib/hooks";
import { hasRole, useSession } from "../../lib/session";
import { perform } from "../../ui/Button";
import { confirm, FormDialog } from "../../ui/Dialog";
import { TextField } from "../../ui/fields";
import { Menu } from "../../ui/Menu";

export function ThreadActions({ thread }: { thread: Thread }) {
  const session = useSession();
  const navigate = useNavigate();
  const [title, setTitle] = useState<string>();
  const path = v1`/threads/${thread.id}`;
  const isOwn = thread.created_by === session.member.email;
  const canManage = !thread.automation && (isOwn || hasRole(session, "admin"));
  const share = () =>
    confirm({
      title: "Share this thread?",
      text: "Everybody in the workspace can then read its whole history and its files.",
      verb: "Share",
      action: () => api.patch(path, { shared: true }),
    });
  // Somebody else's thread is out of sight once it is private.
  const unshare = () =>
    void perform(() =>
      api.patch(path, { shared: false }).then(() => isOwn || navigate("/threads")),
    );
  const remove = () =>
    confirm({
      title: "Delete this thread?",
      text: "Its replies and its files are erased. This cannot be undone.",
      verb: "Delete",
      action: () => api.delete(path).then(() => navigate("/threads")),
    });
  return (
    <>
      <Menu
        label="More actions"
        items={[
          { label: "Rename", icon: Pencil, onChoose: () => setTitle(thread.title) },
          canManage &&
            (thread.shared
              ? { label: "Make private", icon: Lock, onChoose: unshare }
              : { label: "Share", icon: Users, onChoose: share }),
          {
            label: thread.archived ? "Unarchive" : "Archive",
            icon: Archive,
            onChoose: () => void perform(() => api.patch(path, { archived: !thread.archived })),
          },
          canManage && { label: "Delete", icon: Trash2, isDangerous: true, onChoose: remove },
        ]}
      />
      {title !== undefined && (
        <FormDialog
          title="Rename this thread"
          verb="Rename"
          onSubmit={() => api.patch(path, { title })}
          onClose={() => setTitle(undefined)}
        >
          <TextField label="Title" required value={title} onChange={setTitle} />
        </FormDialog>
      )}
    </>
  );
}
