import { RefreshCw } from "lucide-preact";
import { api, v1 } from "../../api/client";
import { LIVE, useResource } from "../../api/resource";
import type { Automation, Webhook } from "../../api/types";
import { Button } from "../../ui/Button";
import { CopyField } from "../../ui/Copy";
import { confirm } from "../../ui/Dialog";
import { Loaded } from "../../ui/Notice";
import { Section } from "../../ui/Page";
import { toast } from "../../ui/Toasts";

const FOR_SENDERS = {
  title: "Send it a webhook",
  hint: "Post to the endpoint with the bearer token, or to the secret URL with none.",
  question: "Rotate the token and the secret URL?",
  warning: "The old ones stop working at once. Give each sender a new one.",
  done: "The token and the secret URL are new.",
};
const FOR_AGENTS: typeof FOR_SENDERS = {
  title: "Connect an agent",
  hint: "Give its MCP client the endpoint, with the token as a bearer token.",
  question: "Rotate the token?",
  warning: "The old one stops working at once. Give each agent the new one.",
  done: "The token is new.",
};

export function WebhookTab({ automation }: { automation: Automation }) {
  const path = v1`/automations/${automation.name}/webhook`;
  const webhook = useResource<Webhook>(path, 2 * LIVE);
  const words = automation.stimulus.type === "mcp" ? FOR_AGENTS : FOR_SENDERS;
  const rotate = () =>
    confirm({
      title: words.question,
      text: words.warning,
      verb: "Rotate",
      action: () => api.postAnew(`${path}/rotate`).then(() => toast(words.done)),
    });
  return (
    <Section
      title={words.title}
      hint={words.hint}
      actions={
        <Button icon={RefreshCw} onClick={rotate}>
          Rotate
        </Button>
      }
    >
      <Loaded of={webhook}>
        {({ endpoint, token, url, curl }) => (
          <div class="card padded stack">
            <CopyField label="Endpoint" value={endpoint} />
            <CopyField label="Token" value={token} secret={token} />
            {url && (
              <CopyField
                label="Secret URL"
                value={url}
                secret={url.slice(url.lastIndexOf("/") + 1)}
              />
            )}
            <CopyField label="Try it from a terminal" value={curl} secret={token} />
          </div>
        )}
      </Loaded>
    </Section>
  );
}
