import { useState } from "preact/hooks";
import { request } from "../../api/client";
import { FormDialog } from "../../ui/Dialog";
import { TextField } from "../../ui/fields";
import { fileUrl } from "./files";

const LARGEST_FILE = 26 * 1024 * 1024;

function pathOf(folder: string, file: File): string {
  const parts = [...folder.trim().split("/").filter(Boolean), file.name];
  // The browser would resolve these itself, and so put the file at some other route.
  if (parts.some((part) => part === "." || part === ".."))
    throw new Error("A folder cannot be named . or ..");
  if (file.size > LARGEST_FILE) throw new Error(`${file.name} is larger than 26 MB.`);
  return parts.join("/");
}

export function UploadDialog({ onClose }: { onClose: () => void }) {
  const [files, setFiles] = useState<File[]>([]);
  const [folder, setFolder] = useState("");
  const upload = async () => {
    const headers = { "Content-Type": "application/octet-stream" };
    for (const [url, body] of files.map((file) => [fileUrl(pathOf(folder, file)), file] as const))
      await request("PUT", url, { body, headers });
  };
  return (
    <FormDialog title="Upload files" verb="Upload" onSubmit={upload} onClose={onClose}>
      <input
        type="file"
        aria-label="Files"
        multiple
        required
        onChange={(event) => setFiles([...(event.currentTarget.files ?? [])])}
      />
      <TextField
        label="Folder"
        hint="Optional. A file that has the same path is replaced."
        placeholder="reports/2026"
        value={folder}
        onChange={setFolder}
      />
    </FormDialog>
  );
}
