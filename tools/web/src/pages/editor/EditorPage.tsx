import { Lock } from "lucide-preact";
import { useLocation } from "preact-iso/router";
import { api, v1 } from "../../api/client";
import type { Saved } from "../../api/types";
import { examples } from "../../lib/examples";
import { useSettledAnswer } from "../../lib/hooks";
import { hasRole, useSession } from "../../lib/session";
import { Empty } from "../../ui/Notice";
import { Page, PendingPage } from "../../ui/Page";
import { Companions } from "./Companions";
import { Editor } from "./Editor";
import { type Kind, KINDS } from "./kinds";
import { definitionText } from "./yaml";

const BLANK_WATCHER = "stimulus:\n  type: continuous\n  autopilot: {}\n";

/** It is read once: an edit stands on the version that it began with, and is refused on any other. */
function SavedEditor({ kind, name }: { kind: Kind; name: string }) {
  const saved = useSettledAnswer(name, () => api.get<Saved>(v1`/${kind.name}s/${name}`), 0);
  if (!saved.data) return <PendingPage of={saved} title={`Edit ${name}`} parents={[kind.parent]} />;
  return <Editor kind={kind} start={definitionText(saved.data)} saved={saved.data} />;
}

export function EditorPage({ kind: kindName, name }: { kind: string; name?: string }) {
  const session = useSession();
  const { query, url } = useLocation();
  const kind = KINDS.find((one) => one.name === kindName && hasRole(session, one.role));
  if (!kind)
    return (
      <Page title="Editor">
        <Empty icon={Lock} title="Your role cannot edit this" />
      </Page>
    );
  if (name) return <SavedEditor kind={kind} name={name} />;

  const example = examples.find((one) => one.name === query.example);
  const companion = example?.companions.find((one) => one.name === query.part);
  const start =
    (companion ?? example)?.yaml ?? (query.trigger === "autopilot" ? BLANK_WATCHER : kind.blank);
  return (
    <Editor key={url} kind={kind} start={start}>
      {example && !companion && <Companions example={example} />}
    </Editor>
  );
}
