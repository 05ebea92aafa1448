// Which part of the map is in view, and the mouse and finger movements that change it.
const MOST_ZOOM = 40;
const MARGIN = 28;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

function boundsOf(points) {
  const bounds = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const { x, y } of points) {
    Object.assign(bounds, {
      left: Math.min(bounds.left, x),
      right: Math.max(bounds.right, x),
      top: Math.min(bounds.top, y),
      bottom: Math.max(bounds.bottom, y),
    });
  }
  return bounds;
}

export class View {
  constructor(svg, points, changed) {
    Object.assign(this, { svg, changed, bounds: boundsOf(points) });
    this.measure();
    this.frame(points);
  }

  measure() {
    this.size = { width: this.svg.clientWidth, height: this.svg.clientHeight };
    this.wholeScale = this.scaleFor(this.bounds);
  }

  scaleFor({ left, right, top, bottom }) {
    const [width, height] = [this.size.width - 2 * MARGIN, this.size.height - 2 * MARGIN];
    return Math.min(width / Math.max(right - left, 1), height / Math.max(bottom - top, 1));
  }

  get scale() {
    return this.wholeScale * this.zoom;
  }

  place({ x, y }) {
    return { x: (x - this.x) * this.scale + this.size.width / 2, y: (y - this.y) * this.scale + this.size.height / 2 };
  }

  holds({ x, y }, margin = 0) {
    return x > margin && y > margin && x < this.size.width - margin && y < this.size.height - margin;
  }

  go(x, y, zoom = this.zoom) {
    const { left, right, top, bottom } = this.bounds;
    Object.assign(this, { x: clamp(x, left, right), y: clamp(y, top, bottom), zoom: clamp(zoom, 1, MOST_ZOOM) });
    this.changed();
  }

  frame(points) {
    const bounds = boundsOf(points);
    const zoom = Math.min(this.scaleFor(bounds) / this.wholeScale, MOST_ZOOM / 4);
    this.go((bounds.left + bounds.right) / 2, (bounds.top + bounds.bottom) / 2, zoom);
  }

  move(right, down) {
    this.go(this.x + right / this.scale, this.y + down / this.scale);
  }

  // The spot under `at` stays where it is.
  magnify(factor, at = { x: this.size.width / 2, y: this.size.height / 2 }) {
    const zoom = clamp(this.zoom * factor, 1, MOST_ZOOM);
    const shift = 1 / this.scale - 1 / (this.wholeScale * zoom);
    this.go(this.x + (at.x - this.size.width / 2) * shift, this.y + (at.y - this.size.height / 2) * shift, zoom);
  }

  // Dragging, pinching and the wheel move the view. `tapped` and `hovered` hear of the rest.
  followPointers(tapped, hovered) {
    const held = new Map();
    let travelled = 0;
    const spotOf = (event) => {
      const { left, top } = this.svg.getBoundingClientRect();
      return { x: event.clientX - left, y: event.clientY - top };
    };
    const on = (name, listener) => this.svg.addEventListener(name, listener, { passive: false });
    on("pointerdown", (event) => {
      if (event.button) return;
      travelled = held.size ? Infinity : 0;
      held.set(event.pointerId, spotOf(event));
      this.svg.setPointerCapture(event.pointerId);
    });
    on("pointermove", (event) => {
      const [before, now] = [held.get(event.pointerId), spotOf(event)];
      if (!before) return hovered(now);
      held.set(event.pointerId, now);
      travelled += Math.hypot(now.x - before.x, now.y - before.y);
      const other = [...held.values()].find((spot) => spot !== now);
      if (!other) return this.move(before.x - now.x, before.y - now.y);
      const apart = ({ x, y }) => Math.max(1, Math.hypot(x - other.x, y - other.y));
      this.magnify(apart(now) / apart(before), other);
    });
    on(
      "pointerup",
      (event) => held.delete(event.pointerId) && travelled < 8 && tapped(spotOf(event), event.pointerType),
    );
    on("pointercancel", (event) => held.delete(event.pointerId));
    on("pointerleave", () => hovered(null));
    on("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 20 : 1);
      this.magnify(2 ** (-pixels / (event.ctrlKey ? 80 : 300)), spotOf(event));
    });
  }
}
