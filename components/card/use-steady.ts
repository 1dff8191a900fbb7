import { useLayoutEffect, useRef, useState } from "react";

// About the time it takes to notice that something has moved, and to hold back a tap.
const SETTLE_MS = 500;

/**
 * Whether an element has been in its place for a moment. A button that has just appeared or moved must not
 * take a tap that was meant for what stood there before. Scrolling is the reader's own doing, and does not count.
 */
export function useSteady<Element extends HTMLElement>() {
  const ref = useRef<Element>(null);
  const [steady, setSteady] = useState(false);

  useLayoutEffect(() => {
    let place: number | undefined;
    let timer: ReturnType<typeof setTimeout>;
    function check() {
      const element = ref.current;
      if (!element) return;
      const now = element.closest("dialog")
        ? element.offsetTop
        : element.getBoundingClientRect().top + scrollY;
      if (place !== undefined && Math.abs(now - place) < 2) return;
      place = now;
      setSteady(false);
      clearTimeout(timer);
      timer = setTimeout(() => setSteady(true), SETTLE_MS);
    }
    // One card can leave as another of the same height arrives, which changes no size.
    const resizes = new ResizeObserver(check);
    const arrivals = new MutationObserver(check);
    resizes.observe(document.body);
    arrivals.observe(ref.current?.closest("[data-cards]") ?? document.body, { childList: true });
    return () => {
      resizes.disconnect();
      arrivals.disconnect();
      clearTimeout(timer);
    };
  }, []);

  return { ref, steady };
}
