import { Download } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Cut } from "../api/types";
import { bytes } from "../lib/format";
import { Button, LinkButton } from "./Button";
import { Value } from "./Value";

/** A page with more than this is too slow to use. */
const MOST_SHOWN = 2_000_000;

/** A value of which the server may have sent only the start. */
export function CutValue({ of, cut }: { of: unknown; cut?: Cut }) {
  const [whole, setWhole] = useState<{ value: unknown }>();
  if (whole) return <Value key="whole" of={whole.value} isOpen />;
  if (!cut) return <Value of={of} />;
  const load = async () => setWhole({ value: await api.get<unknown>(cut.url) });
  return (
    <div class="stack">
      <Value of={of} isStart />
      <div class="row">
        <span class="muted grow">This is only the start of {bytes(cut.size)}.</span>
        {cut.size <= MOST_SHOWN && <Button action={load}>Show it all</Button>}
        <LinkButton icon={Download} href={cut.url} download={`${cut.url.split("/").at(-1)}.json`}>
          Download
        </LinkButton>
      </div>
    </div>
  );
}
