import {
  FlaskConical,
  MessageCircle,
  Pause,
  Pencil,
  Play,
  Radar,
  Rss,
  Trash2,
} from "lucide-preact";
import { useState } from "preact/hooks";
import { api, v1 } from "../../api/client";
import type { Automation } from "../../api/types";
import { ifUnchanged } from "../../api/unchanged";
import { useNavigate } from "../../lib/hooks";
import { Button, LinkButton, perform } from "../../ui/Button";
import { confirm } from "../../ui/Dialog";
import { Menu } from "../../ui/Menu";
import { toast } from "../../ui/Toasts";
import { RunDialog } from "./RunDialog";

export function ResumeButton({ name }: { name: string }) {
  return (
    <Button icon={Play} action={() => api.postAnew(v1`/automations/${name}/resume`)}>
      Resume
    </Button>
  );
}

export function AutomationActions({ automation }: { automation: Automation }) {
  const {
    name,
    title,
    state,
    stimulus: { autopilot, type },
  } = automation;
  const path = v1`/automations/${name}`;
  const navigate = useNavigate();
  const [starting, setStarting] = useState<"run" | "dry run" | null>(null);
  const checkNow = () => api.post(`${path}/checks`).then(() => toast("It is checking now."));
  const pollNow = async () => {
    await api.postAnew(`${path}/poll?wait=10s`);
    navigate(`/automations/${name}/poll`);
  };
  const remove = () =>
    confirm({
      title: `Delete ${title}?`,
      text: "Its unfinished runs are cancelled, and all its runs are removed. This cannot be undone.",
      verb: "Delete",
      action: () =>
        ifUnchanged(path, automation, (headers) => api.delete(path, headers)).then(() =>
          navigate("/automations"),
        ),
    });
  return (
    <>
      <LinkButton icon={Pencil} href={`/edit/automation/${name}`}>
        Edit
      </LinkButton>
      {autopilot?.listen_in_chat && (
        <LinkButton icon={MessageCircle} href={`/automations/${name}/messages?write=true`}>
          Message it
        </LinkButton>
      )}
      {autopilot ? (
        <Button tone="primary" icon={Radar} action={checkNow}>
          Check now
        </Button>
      ) : type === "poll" ? (
        <Button tone="primary" icon={Rss} action={pollNow}>
          Poll now
        </Button>
      ) : (
        <Button tone="primary" icon={Play} onClick={() => setStarting("run")}>
          Run now
        </Button>
      )}
      <Menu
        label="More actions"
        items={[
          (Boolean(autopilot) || type === "poll") && {
            label: "Run now",
            icon: Play,
            onChoose: () => setStarting("run"),
          },
          { label: "Dry run", icon: FlaskConical, onChoose: () => setStarting("dry run") },
          state === "active" && {
            label: "Pause",
            icon: Pause,
            onChoose: () => void perform(() => api.postAnew(`${path}/pause`)),
          },
          { label: "Delete", icon: Trash2, isDangerous: true, onChoose: remove },
        ]}
      />
      {starting && (
        <RunDialog
          automation={automation}
          isDryRun={starting === "dry run"}
          onClose={() => setStarting(null)}
        />
      )}
    </>
  );
}
