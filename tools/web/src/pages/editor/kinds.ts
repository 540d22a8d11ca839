import type { ComponentType } from "preact";
import type { Role } from "../../api/types";
import type { Link } from "../../ui/Page";
import { AutomationForm } from "./AutomationForm";
import { ConnectorForm, ModelForm, SubscriptionForm } from "./SettingForms";

export interface Kind {
  name: string;
  role: Role;
  parent: Link;
  Form: ComponentType;
  blank: string;
}

const setting = (name: string, label: string, Form: ComponentType, blank: string): Kind => ({
  name,
  role: "admin",
  parent: [`/settings/${name}s`, label],
  Form,
  blank: `kind: ${name}\n${blank}`,
});

export const KINDS: Kind[] = [
  {
    name: "automation",
    role: "member",
    parent: ["/automations", "Automations"],
    Form: AutomationForm,
    blank: "stimulus:\n  type: on_demand\n",
  },
  setting("model", "Models", ModelForm, "api: openai_chat\n"),
  setting("connector", "Connectors", ConnectorForm, "type: http\n"),
  setting("subscription", "Subscriptions", SubscriptionForm, ""),
];
