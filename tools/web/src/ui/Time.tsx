import { duration, moment, relative } from "../lib/format";
import { useNow } from "../lib/hooks";

export function Time({ of }: { of: string | null | undefined }) {
  const now = useNow(30_000);
  return of ? (
    <time dateTime={of} title={moment(of)}>
      {relative(of, now)}
    </time>
  ) : (
    <>–</>
  );
}

/** How long it took, or has taken so far. */
export function Elapsed({ of }: { of: { started_at: string | null; ended_at: string | null } }) {
  const { started_at, ended_at } = of;
  const now = useNow(started_at && !ended_at ? 1000 : 0);
  return (
    <>
      {started_at
        ? duration((ended_at ? Date.parse(ended_at) : now) - Date.parse(started_at))
        : "–"}
    </>
  );
}
