import { Plus, Trash2 } from "lucide-preact";
import { asText } from "../api/json";
import type { Guardrail } from "../api/types";
import { Button } from "./Button";
import { TextField } from "./fields";

interface Props {
  guardrails: Guardrail[];
  onChange: (guardrails: Guardrail[]) => void;
  errorAt?: (index: number, key: string) => string | undefined;
}

export function GuardrailFields({ guardrails, onChange, errorAt }: Props) {
  return (
    <>
      {guardrails.map((guardrail, at) => {
        const change = (fields: Partial<Guardrail>) =>
          onChange(guardrails.with(at, { ...guardrail, ...fields }));
        const scope = Object.entries(guardrail.scope ?? {})
          .flat()
          .join(" ");
        return (
          <div key={at} class="guardrail" role="group" aria-label={`Guardrail ${at + 1}`}>
            <div class="stack grow">
              <TextField
                label="Rule"
                placeholder="Never promise a delivery date"
                hint={scope && `Only for the ${scope}.`}
                error={errorAt?.(at, "rule")}
                value={asText(guardrail.rule)}
                onChange={(rule) => change({ rule })}
              />
              <TextField
                label="Exact match"
                isCode
                placeholder="args.amount > 100"
                hint="Optional. Blocks when it is true. Without it, a model judges the rule."
                error={errorAt?.(at, "match")}
                value={asText(guardrail.match)}
                onChange={(match) => change({ match: match === "true" || match || undefined })}
              />
            </div>
            <Button
              tone="quiet"
              icon={Trash2}
              label="Remove guardrail"
              onClick={() => onChange(guardrails.toSpliced(at, 1))}
            />
          </div>
        );
      })}
      <div class="row">
        <Button icon={Plus} onClick={() => onChange([...guardrails, { rule: "" }])}>
          Add a guardrail
        </Button>
      </div>
    </>
  );
}
