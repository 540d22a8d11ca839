import { ChevronLeft, ChevronRight, ChevronsLeft, ChevronsRight } from "lucide-preact";
import { count } from "../lib/format";
import { Button } from "./Button";

interface Props {
  /** What the list holds, such as "entries". */
  of: string;
  first: number;
  size: number;
  total: number;
  /** Takes the index of the first to show, or Infinity to keep up with the end. */
  onMove: (first: number) => void;
}

/** Moves through a list that the page holds whole, and shows only a part of. */
export function RangePager({ of: noun, first, size, total, onMove }: Props) {
  if (total <= size) return null;
  const isAtEnd = first + size >= total;
  return (
    <div class="pager">
      <span class="muted">
        {count(first + 1)}–{count(Math.min(first + size, total))} of {count(total)}
      </span>
      <Button
        icon={ChevronsLeft}
        label={`First ${noun}`}
        disabled={!first}
        onClick={() => onMove(0)}
      />
      <Button
        icon={ChevronLeft}
        label={`Earlier ${noun}`}
        disabled={!first}
        onClick={() => onMove(Math.max(0, first - size))}
      />
      <Button
        icon={ChevronRight}
        label={`Later ${noun}`}
        disabled={isAtEnd}
        onClick={() => onMove(first + size)}
      />
      <Button
        icon={ChevronsRight}
        label={`Last ${noun}`}
        disabled={isAtEnd}
        onClick={() => onMove(Infinity)}
      />
    </div>
  );
}
