import { examples } from "../../lib/examples";
import { useCan } from "../../lib/session";
import { triggerOf } from "../../lib/triggers";
import { Page } from "../../ui/Page";

export function Examples() {
  const canCreate = useCan("member");
  return (
    <div class="gallery">
      {examples.map(({ name, title, summary, stimulus }) => {
        const { icon: Icon, label } = triggerOf(stimulus);
        return (
          <div key={name} class="card padded">
            <div class="row">
              <span class="tile">
                <Icon />
              </span>
              <strong class="grow">
                {canCreate ? (
                  <a class="row-link" href={`/new/automation?example=${name}`}>
                    {title}
                  </a>
                ) : (
                  title
                )}
              </strong>
              <span class="muted small">{label}</span>
            </div>
            <p class="muted">{summary}</p>
          </div>
        );
      })}
    </div>
  );
}

export function ExamplesPage() {
  return (
    <Page title="Examples" parents={[["/automations", "Automations"]]}>
      <p class="muted">Each opens in the editor. Nothing is saved until you say so.</p>
      <Examples />
    </Page>
  );
}
