import type { FileValue } from "../api/types";

export function isFile(value: unknown): value is FileValue {
  if (typeof value !== "object" || value === null) return false;
  const { file_id: id } = value as Partial<FileValue>;
  return typeof id === "string" && id.startsWith("file_") && "sha256" in value && "size" in value;
}

/** The files at any depth of a value, each once. */
export function filesIn(value: unknown): FileValue[] {
  const found = new Map<string, FileValue>();
  const visit = (one: unknown) => {
    if (typeof one !== "object" || one === null) return;
    if (isFile(one)) found.set(one.file_id, one);
    else Object.values(one).forEach(visit);
  };
  visit(value);
  return [...found.values()];
}

/** Stands in a field's text while its file is on the way, so that the form cannot be sent. */
export const UPLOADING = "uploading";
