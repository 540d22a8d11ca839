import { ChevronLeft, ChevronRight } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { withQuery } from "../api/client";
import { useResource } from "../api/resource";
import type { PageOf } from "../api/types";
import { Button } from "./Button";
import { Loaded } from "./Notice";

interface Props<T> {
  path: string;
  every?: number;
  limit?: number;
  empty: ComponentChildren;
  children: (items: T[]) => ComponentChildren;
}

function Pages<T>({ path, every, limit = 50, empty, children }: Props<T>) {
  const [cursors, setCursors] = useState<string[]>([]);
  const page = useResource<PageOf<T>>(withQuery(path, { limit, cursor: cursors.at(-1) }), every);
  const next = page.data?.next_cursor;
  return (
    <>
      <Loaded of={page}>{({ items }) => (items.length ? children(items) : !next && empty)}</Loaded>
      {(next || cursors.length > 0) && (
        <div class="pager">
          <span class="muted">Page {cursors.length + 1}</span>
          <Button
            icon={ChevronLeft}
            label="Previous page"
            disabled={!cursors.length}
            onClick={() => setCursors(cursors.slice(0, -1))}
          />
          <Button
            icon={ChevronRight}
            label="Next page"
            busy={!page.data}
            disabled={page.data && !next}
            onClick={() => next && setCursors([...cursors, next])}
          />
        </div>
      )}
    </>
  );
}

/** One page of a list at a time, so that a long list costs no more than a short one. */
export function Paged<T>(props: Props<T>) {
  return <Pages key={props.path} {...props} />;
}
