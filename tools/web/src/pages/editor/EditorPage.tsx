import { Lock } from "lucide-preact";
import { useLocation } from "preact-iso/router";
import { useMemo } from "preact/hooks";
import { hasStatus, v1 } from "../../api/client";
import { LIVE, useResource } from "../../api/resource";
import type { Saved } from "../../api/types";
import { examples } from "../../lib/examples";
import { hasRole, useSession } from "../../lib/session";
import { Fault } from "../../ui/Fault";
import { Empty } from "../../ui/Notice";
import { Page, PendingPage } from "../../ui/Page";
import { Companions } from "./Companions";
import { Editor } from "./Editor";
import { type Kind, KINDS } from "./kinds";
import { useUnsaved } from "./unsaved";
import { definitionText } from "./yaml";

const BLANK_WATCHER = "stimulus:\n  type: continuous\n  autopilot: {}\n";

function SavedEditor({ kind, name }: { kind: Kind; name: string }) {
  const saved = useResource<Saved>(v1`/${kind.name}s/${name}`, 2 * LIVE);
  const [unsaved] = useUnsaved();
  const { data, etag } = saved;
  const current = useMemo(
    () => (data && etag ? { text: definitionText(data), etag } : undefined),
    [data, etag],
  );
  if (!current && !(unsaved && hasStatus(saved.error, 404)))
    return (
      <PendingPage of={{ error: saved.error }} title={`Edit ${name}`} parents={[kind.parent]} />
    );
  return (
    <Editor kind={kind} savedName={name} current={current}>
      {data && <Fault of={data} />}
    </Editor>
  );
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
    <Editor key={url} kind={kind} current={{ text: start }}>
      {example && !companion && <Companions example={example} />}
    </Editor>
  );
}
