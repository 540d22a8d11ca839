import { useResource } from "./resource";
import type { PageOf, Saved } from "./types";

export function useNames(kind: "models" | "connectors"): string[] {
  return (
    useResource<PageOf<Saved>>(`/v1/${kind}?limit=1000`).data?.items.map(({ name }) => name) ?? []
  );
}
