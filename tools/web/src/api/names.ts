import { useResource } from "./resource";
import type { PageOf, Saved } from "./types";

type Kind = "models" | "connectors" | "secrets" | "variables";

export function useNamesOnceKnown(kind: Kind): string[] | undefined {
  return useResource<PageOf<Saved>>(`/v1/${kind}?limit=1000`).data?.items.map(({ name }) => name);
}

export function useNames(kind: Kind): string[] {
  return useNamesOnceKnown(kind) ?? [];
}
