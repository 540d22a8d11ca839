// A card that has been shown keeps its place, whoever decides it and whatever arrives. Otherwise a
// tap that was meant for one would decide another.
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { hasStatus, v1 } from "../../api/client";
import { LIVE, useResource } from "../../api/resource";
import type { Approval } from "../../api/types";
import { plural } from "../../lib/format";
import { Button } from "../../ui/Button";
import { Failure, Loading } from "../../ui/Notice";
import { isAtEmptyEnd, Pager, usePages, useTurningBack } from "../../ui/Paged";
import { holdTaps } from "../../ui/steady";
import { ApprovalCard } from "./ApprovalCard";
import { unsentChanges, unsentComment } from "./Outcome";

const MOST_SHOWN = 100;

const among = (approvals: Approval[]) => (one: Approval) =>
  approvals.some(({ id }) => id === one.id);

/** Adds older approvals at the end. Newer ones are left out, since they would shift the cards. */
function withNewcomers(shown: Approval[], waiting: Approval[]): Approval[] {
  const older = waiting.slice(waiting.findLastIndex(among(shown)) + 1);
  return [...shown, ...older].slice(0, MOST_SHOWN);
}

interface CardProps {
  first: Approval;
  /** The approval as the latest list of pending ones has it. */
  listed?: Approval;
  isOnRun?: boolean;
}

/** An approval that has left the list was decided or moved to the next page, so it is fetched. */
function FollowedCard({ first, listed, isOnRun }: CardProps) {
  const last = useRef(first);
  const isOpen = !listed && last.current.status === "pending";
  const { data, error } = useResource<Approval>(
    isOpen ? v1`/approvals/${first.id}` : null,
    2 * LIVE,
  );
  if (last.current.status === "pending") last.current = listed ?? data ?? last.current;
  return <ApprovalCard approval={last.current} isOnRun={isOnRun} isGone={hasStatus(error, 404)} />;
}

interface Props {
  /** Of the pending approvals, or null once no more can come. */
  path: string | null;
  limit: number;
  isOnRun?: boolean;
  empty?: ComponentChildren;
}

export function SteadyCards({ path, limit, isOnRun, empty }: Props) {
  const pages = usePages<Approval>(path, limit, LIVE);
  const { page, cursors } = pages;
  const waiting = (!page.isCached && page.data?.items) || [];
  const [, redraw] = useState({});
  const seen = useRef({ cursors, cards: [] as Approval[] });
  const cards = withNewcomers(seen.current.cursors === cursors ? seen.current.cards : [], waiting);
  seen.current = { cursors, cards };
  const isEmptied = isAtEmptyEnd(pages);
  useTurningBack(pages, isEmptied && !cards.length);

  const held = waiting.filter((one) => !among(cards)(one)).length;
  const showHeld = () => {
    const begun = cards.filter(
      (one) => !among(waiting)(one) && (unsentComment(one) || unsentChanges(one)),
    );
    seen.current.cards = [...waiting, ...begun];
    holdTaps();
    redraw({});
  };
  return (
    <>
      {cards.map((one) => (
        <FollowedCard
          key={one.id}
          first={one}
          listed={waiting.find(({ id }) => id === one.id)}
          isOnRun={isOnRun}
        />
      ))}
      {page.error && <Failure error={page.error} />}
      {page.isCached && <Loading />}
      {isEmptied &&
        (cursors.length ? (
          <p class="muted">Nothing more waits on this page. See the one before.</p>
        ) : (
          empty
        ))}
      <Pager of={pages} />
      {held > 0 && (
        <div class="newcomers">
          <Button tone="primary" onClick={showHeld}>
            Show {plural(held, "more approval")}
          </Button>
        </div>
      )}
    </>
  );
}
