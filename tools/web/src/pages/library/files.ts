export interface LibraryFile {
  path: string;
  size: number;
  updated_at: string;
}

export function fileUrl(path: string): string {
  return `/v1/library/${path.split("/").map(encodeURIComponent).join("/")}`;
}
