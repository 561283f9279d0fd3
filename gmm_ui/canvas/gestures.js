// Dragging by mouse, pen or finger. `grab(at)` gives { move(at), drop() }, or nothing to let go.
// `holds(at)` says whether it would, so that a finger elsewhere still scrolls the page.
export function onDrag(plot, { grab, holds, hover = () => {} }) {
  const { canvas } = plot;
  let held = null;
  canvas.addEventListener("touchstart", (event) => holds(plot.pointer(event)) && event.preventDefault(), {
    passive: false,
  });
  canvas.onpointerdown = (event) => {
    if (event.button || held) return;
    held = grab(plot.pointer(event)) || null;
    if (held) canvas.setPointerCapture(event.pointerId);
    hover(held ? null : plot.pointer(event));
  };
  canvas.onpointermove = (event) => {
    const at = plot.pointer(event);
    if (held) return held.move(at);
    canvas.style.cursor = holds(at) && !plot.node.classList.contains("drawing") ? "grab" : "";
    hover(at);
  };
  canvas.onpointerup = canvas.onpointercancel = () => {
    held?.drop();
    held = null;
  };
  canvas.onpointerleave = (event) => event.pointerType === "mouse" && hover(null);
}

// The position in `places` of the one nearest to `at`, or −1 if none is within `reach`.
export function nearest(places, at, reach) {
  const distances = places.map(([x, y]) => Math.hypot(x - at[0], y - at[1]));
  const least = Math.min(...distances);
  return least <= reach ? distances.lastIndexOf(least) : -1;
}
