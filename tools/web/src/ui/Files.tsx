import { Paperclip } from "lucide-preact";
import { useId, useState } from "preact/hooks";
import { bodyOf, request, v1, withQuery } from "../api/client";
import { asText, writeJson } from "../api/json";
import type { FileValue } from "../api/types";
import { UPLOADING } from "../lib/files";
import { bytes, revealHidden } from "../lib/format";
import type { Labelled } from "./fields";

const MOST_LINKS = 20;

export function FileLinks({ files }: { files: FileValue[] }) {
  if (!files.length) return null;
  return (
    <ul class="file-links" aria-label="Files">
      {files.slice(0, MOST_LINKS).map((file) => (
        <li key={file.file_id}>
          <Paperclip />
          <a href={v1`/files/${file.file_id}`} download>
            {revealHidden(asText(file.filename))}
          </a>
          <span class="muted">{bytes(Number(asText(file.size)))}</span>
        </li>
      ))}
      {files.length > MOST_LINKS && <li class="muted">and {files.length - MOST_LINKS} more</li>}
    </ul>
  );
}

/** Uploads the file that is chosen. Its text is then the JSON of the file's value. */
export function FileField(
  props: Labelled & { error?: string; required?: boolean; onChange: (text: string) => void },
) {
  const id = useId();
  const [status, setStatus] = useState<{ text: string; isBad?: boolean }>();
  const upload = async (input: HTMLInputElement) => {
    const file = input.files?.[0];
    props.onChange(file ? UPLOADING : "");
    setStatus(file && { text: "Uploading…" });
    if (!file) return;
    try {
      const path = withQuery("/v1/files", { filename: file.name });
      const value = await bodyOf<FileValue>(await request("POST", path, { body: file }));
      if (input.files?.[0] !== file) return;
      props.onChange(writeJson(value));
      setStatus({ text: `Uploaded, ${bytes(file.size)}` });
    } catch (error) {
      if (input.files?.[0] !== file) return;
      input.value = "";
      props.onChange("");
      setStatus({ text: (error as Error).message, isBad: true });
    }
  };
  return (
    <div class="field">
      <label class="label" for={id}>
        {props.label}
      </label>
      <input
        id={id}
        type="file"
        required={props.required}
        aria-describedby={`${id}-note`}
        onChange={(event) => void upload(event.currentTarget)}
      />
      <p id={`${id}-note`} role="status" class={status?.isBad || props.error ? "note bad" : "note"}>
        {status?.text ?? props.error ?? props.hint}
      </p>
    </div>
  );
}
