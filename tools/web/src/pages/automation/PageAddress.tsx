import { ExternalLink, RefreshCw } from "lucide-preact";
import { api, v1 } from "../../api/client";
import { LIVE, useResource } from "../../api/resource";
import type { Automation, PageAddress } from "../../api/types";
import { Button } from "../../ui/Button";
import { CopyField } from "../../ui/Copy";
import { confirm } from "../../ui/Dialog";
import { Loaded } from "../../ui/Notice";
import { toast } from "../../ui/Toasts";

/** Where an automation's form or chat is. */
export function PageAddressCard({ automation: { name, stimulus } }: { automation: Automation }) {
  const path = v1`/automations/${name}/page`;
  const page = useResource<PageAddress>(path, 2 * LIVE);
  const kind = stimulus.type === "chat" ? "chat" : "form";
  const rotate = () =>
    confirm({
      title: `Give the ${kind} a new address?`,
      text: "The old one stops working at once.",
      verb: "Rotate",
      action: () => api.postAnew(`${path}/rotate`).then(() => toast("The address is new.")),
    });
  const audience = ({ access }: PageAddress) => {
    if (access === "link") return "Anybody with this address can use it.";
    return stimulus.access === "link"
      ? "Only members can use it, until an admin saves this automation."
      : "Only members can use it, once they have signed in.";
  };
  return (
    <Loaded of={page}>
      {(address) => (
        <div class="card padded stack">
          <CopyField label={`Address of the ${kind}`} value={address.url} />
          <div class="row">
            <p class="muted grow">{audience(address)}</p>
            <a class="button" href={address.url} target="_blank" rel="noreferrer">
              <ExternalLink />
              Open
            </a>
            <Button icon={RefreshCw} onClick={rotate}>
              Rotate
            </Button>
          </div>
        </div>
      )}
    </Loaded>
  );
}
