import { useLocation } from "preact-iso/router";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { asText } from "../../api/json";
import type { Saved } from "../../api/types";
import { useNavigate, useSettledAnswer, useWindowEvent } from "../../lib/hooks";
import { Button, perform } from "../../ui/Button";
import { Notice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { toast } from "../../ui/Toasts";
import { DraftContext } from "./draft";
import type { Kind } from "./kinds";
import { Problems } from "./Problems";
import { check, save, type Verdict } from "./saving";
import { changeYaml, readYaml } from "./yaml";
import { YamlEditor } from "./YamlEditor";

/** Unsaved texts, so that a look at another page loses nothing. They may hold keys, so never stored. */
const unsaved = new Map<string, string>();

addEventListener("beforeunload", (event) => {
  if (unsaved.size) event.preventDefault();
});

function useText(start: string, saved?: Saved) {
  const key = `${useLocation().url} ${saved?.version ?? 0}`;
  const [text, setText] = useState(unsaved.get(key) ?? start);
  const write = (next: string) => {
    if (next === start) unsaved.delete(key);
    else unsaved.set(key, next);
    setText(next);
  };
  return { text, write, forget: () => unsaved.delete(key) };
}

const NO_FINDINGS: Verdict = { errors: [], warnings: [] };

export function Editor({
  kind,
  start,
  saved,
  children,
}: {
  kind: Kind;
  start: string;
  saved?: Saved;
  children?: ComponentChildren;
}) {
  const navigate = useNavigate();
  const { text, write, forget } = useText(start, saved);
  const value = useMemo(() => readYaml(text), [text]);
  // Broken YAML has no name to read, and the server is still the one to say where it breaks.
  const draft = {
    kind: kind.name,
    name: saved?.name ?? (value ? asText(value.name) : "draft"),
    text,
    saved,
  };
  const [refused, setRefused] = useState<Verdict & { text: string }>();
  const checked = useSettledAnswer(draft.name ? text : null, () => check(draft));
  const verdict = refused?.text === text ? refused : checked.data;
  const pageOf = (name?: string) =>
    name && kind.name === "automation" ? `/automations/${name}` : kind.parent[0];

  const leave = (name?: string) => {
    forget();
    navigate(pageOf(name));
  };
  const submit = async () => {
    const outcome = await save(draft);
    const [fault] = outcome.errors;
    if (fault) setRefused({ ...outcome, text });
    else leave(draft.name);
    toast(fault ? `Not saved: ${fault.message}` : `Saved ${draft.name}.`, fault ? "bad" : "good");
  };
  const change = (changes: Record<string, unknown>) => {
    try {
      write(
        changeYaml(
          text,
          Object.entries(changes).map(([path, to]) => [path.split("."), to]),
        ),
      );
    } catch {
      toast("The form cannot change this part. Change it in the YAML.", "bad");
    }
  };
  useWindowEvent("keydown", (event: KeyboardEvent) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!event.repeat) void perform(submit);
  });

  const actions = (
    <>
      <Button tone="quiet" onClick={() => leave(saved?.name)}>
        Discard
      </Button>
      <Button tone="primary" action={submit}>
        {saved ? "Save" : "Create"}
      </Button>
    </>
  );
  return (
    <Page
      title={saved ? `Edit ${saved.name}` : `New ${kind.name}`}
      parents={[kind.parent]}
      actions={actions}
      width="full"
    >
      <div class="editor">
        <fieldset class="editor-form sections" disabled={!value} aria-label="Form">
          {children}
          {!value && <Notice tone="warn">The form is back once the YAML can be read.</Notice>}
          <DraftContext.Provider
            value={{
              value: value ?? {},
              errors: verdict?.errors ?? [],
              savedName: saved?.name,
              change,
            }}
          >
            <kind.Form />
          </DraftContext.Provider>
        </fieldset>
        <section class="editor-source" aria-label="Source">
          <div class="editor-source-head">
            <strong>YAML</strong>
            <span class="muted small">
              <kbd>Ctrl</kbd> <kbd>Space</kbd> completes
            </span>
          </div>
          <YamlEditor
            kind={kind.name}
            text={text}
            verdict={verdict ?? NO_FINDINGS}
            onChange={write}
          />
          <Problems verdict={verdict} />
        </section>
      </div>
    </Page>
  );
}
