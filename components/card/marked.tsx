// biome-ignore-all lint/suspicious/noArrayIndexKey: the pieces of a text never move
import { MARK } from "@/core/card/marks";

/** Text from a card, with each of its marks drawn as a chip. */
export function Marked({ text }: { text: string }) {
  return text.split(MARK).map((piece, index) => {
    if (index % 2 === 0) return piece;
    const look = piece === "secret" ? "bg-line text-ink" : "bg-warning text-canvas";
    return (
      <mark
        key={index}
        className={`mx-px rounded px-1 font-sans text-[11px] font-medium whitespace-nowrap ${look}`}
      >
        {piece}
      </mark>
    );
  });
}
