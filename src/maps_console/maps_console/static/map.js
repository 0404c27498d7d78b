// A map that can be zoomed, moved and tapped, by touch, mouse or keyboard.

import { button, h, placeText, setText, whole } from "./dom.js";
import { paintMarkers, paintSelection } from "./marks.js";
import {
  HAZARD,
  NOT_LOOKED_AT,
  NO_DETECTION,
  STATE_NAMES,
  UNSURVEYED,
  contextOf,
  paintMap,
} from "./paint.js";

const MARGIN = { left: 44, right: 14, top: 24, bottom: 38 };
const LEAST_SIDE = 64; // px; a narrower lane is stretched across
const LARGEST_CELL = 110; // px
const TAP = 8; // px that a finger may move in a tap
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [1, 0], ArrowDown: [-1, 0] };
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class MapView {
  #frame = null;
  #drawing = false;
  #onlyMarkers = false; // nothing else has changed since the last frame
  #pointers = new Map();
  #moved = 0;

  /** `onPick` gets a cell's row and column, with the x and y that were tapped. */
  constructor(plot, onPick = () => {}) {
    Object.assign(this, { plot, onPick, onMove: () => {}, scene: {} });
    this.size = [plot.columns * plot.step, plot.rows * plot.step];
    this.view = { zoom: 1, x: 0, y: 0 };
    const keys = "Arrow keys move over the cells, Enter picks one, and + and − zoom.";
    this.canvas = h("canvas", { tabindex: 0, role: "application", "aria-description": keys });
    this.overlay = h("canvas.overlay", { "aria-hidden": "true" });
    this.readout = h("output", "Tap a cell, or use the arrow keys.");
    const tool = (sign, label, factor) =>
      Object.assign(
        button(sign, () => this.zoom(factor)),
        { ariaLabel: label, title: label },
      );
    const tools = [
      tool("+", "Zoom in", 1.6),
      tool("−", "Zoom out", 1 / 1.6),
      tool("Fit", "Fit the whole plot", 0),
    ];
    this.element = h("div.map", this.canvas, this.overlay, h("div.map-tools", this.readout, tools));
    this.element.style.setProperty("--aspect", this.size[0] / (this.size[1] + 0.08 * this.size[0]));
    this.#listen();
    new ResizeObserver(() => this.#draw()).observe(this.canvas);
  }

  /** Change the `markers`, the `selected` cell, or what `paintMap` takes. The next frame draws them. */
  show(changes) {
    Object.assign(this.scene, changes);
    this.#onlyMarkers = Object.keys(changes).join() === "markers" && (this.#onlyMarkers || !this.#drawing);
    if (this.#drawing) return;
    this.#drawing = true;
    requestAnimationFrame(() => {
      this.#drawing = false;
      this.#draw(this.#onlyMarkers);
    });
  }

  cellAt(x, y) {
    const { step, rows, columns } = this.plot;
    return {
      row: clamp(Math.round(y / step), 0, rows - 1),
      column: clamp(Math.round(x / step), 0, columns - 1),
    };
  }

  centreOf({ row, column }) {
    const { step, width, length } = this.plot;
    return { x: Math.min(column * step, width), y: Math.min(row * step, length) };
  }

  /** Mark a cell, and bring it into view. */
  select(cell) {
    const { x, y } = this.centreOf(cell);
    const { px, py, box } = this.#measure();
    const [across, down] = [px(x) - box.left, py(y) - box.top];
    if (across < 0 || across > box.width || down < 0 || down > box.height) this.#setView({ x, y });
    this.show({ selected: { row: cell.row, column: cell.column } });
  }

  /** Zoom about a pixel, or else about the selected cell. A factor of 0 shows the whole plot. */
  zoom(factor, pixel) {
    const before = this.#measure();
    const { box, base } = before;
    const { selected } = this.scene;
    const zoom = clamp(this.view.zoom * factor, 1, Math.max(LARGEST_CELL / (base * this.plot.step), 2));
    if (!pixel) return this.#setView({ zoom, ...(selected && this.centreOf(selected)) });
    const { x, y } = before.metres(...pixel);
    const [across, up] = this.#scales(base * zoom);
    const [right, down] = [pixel[0] - box.left - box.width / 2, pixel[1] - box.top - box.height / 2];
    this.#setView({ zoom, x: x - right / across, y: y + down / up });
  }

  #setView(changes) {
    Object.assign(this.view, changes);
    this.#measure();
    this.show({});
    this.onMove(this.view);
  }

  #scales = (scale) => this.size.map((side) => Math.max(scale, LEAST_SIDE / side));

  /** Keep the view on the plot, and return the frame that `paintMap` takes. */
  #measure() {
    const { plot, size, view, canvas } = this;
    const width = Math.max(canvas.clientWidth - MARGIN.left - MARGIN.right, LEAST_SIDE);
    const height = Math.max(canvas.clientHeight - MARGIN.top - MARGIN.bottom, LEAST_SIDE);
    const base = Math.min(width / size[0], height / size[1]);
    const [across, up] = this.#scales(base * view.zoom);
    const within = (centre, side, shown) => {
      const reach = Math.min(shown, side) / 2;
      return clamp(centre, reach - plot.step / 2, side - reach - plot.step / 2);
    };
    [view.x, view.y] = [within(view.x, size[0], width / across), within(view.y, size[1], height / up)];
    const middle = [MARGIN.left + width / 2, MARGIN.top + height / 2];
    const { x: atX, y: atY } = view;
    return (this.#frame = {
      plot,
      base,
      across,
      up,
      box: { left: MARGIN.left, top: MARGIN.top, width, height },
      cellWidth: across * plot.step,
      cellHeight: up * plot.step,
      px: (x) => middle[0] + (x - atX) * across,
      py: (y) => middle[1] - (y - atY) * up,
      metres: (x, y) => ({ x: atX + (x - middle[0]) / across, y: atY - (y - middle[1]) / up }),
    });
  }

  #draw(onlyMarkers) {
    const { states, selected } = this.scene;
    if (!states || !this.canvas.clientWidth) return;
    const frame = this.#measure();
    const overlay = contextOf(this.overlay);
    if (selected) paintSelection(overlay, frame, selected);
    paintMarkers(overlay, frame, this.scene.markers ?? []);
    if (onlyMarkers) return;
    paintMap(contextOf(this.canvas), frame, this.scene);
    this.element.classList.toggle("zoomed", this.view.zoom > 1);
    const counts = [0, 0, 0, 0];
    for (const state of states) counts[state]++;
    const [hazard, clear, rest] = [
      counts[HAZARD],
      counts[NO_DETECTION],
      counts[UNSURVEYED] + counts[NOT_LOOKED_AT],
    ];
    this.canvas.ariaLabel =
      `Map. Cells: ${whole(hazard)} hazard, ${whole(clear)} no detection, ${whole(rest)} unsurveyed, ` +
      `of which ${whole(counts[NOT_LOOKED_AT])} not looked at.`;
    if (selected) {
      const state = STATE_NAMES[states[selected.row * this.plot.columns + selected.column]];
      setText(this.readout, `${placeText(this.centreOf(selected))}: ${state}`);
    }
  }

  #listen() {
    const on = (name, listener) => this.canvas.addEventListener(name, listener, { passive: false });
    const pixelOf = (event) => [event.offsetX, event.offsetY];
    on("pointerdown", (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      this.#moved = this.#pointers.size ? Infinity : 0;
      this.#pointers.set(event.pointerId, pixelOf(event));
    });
    on(
      "pointermove",
      (event) => this.#pointers.has(event.pointerId) && this.#drag(event.pointerId, pixelOf(event)),
    );
    on("pointerup", (event) => {
      if (this.#pointers.delete(event.pointerId) && this.#moved < TAP && !event.button)
        this.#tap(pixelOf(event));
    });
    on("pointercancel", (event) => this.#pointers.delete(event.pointerId));
    on("wheel", (event) => {
      if (event.deltaY > 0 && this.view.zoom === 1) return; // the page scrolls
      event.preventDefault();
      this.zoom(Math.exp(-clamp(event.deltaY, -120, 120) / 300), pixelOf(event));
    });
    on(
      "keydown",
      (event) =>
        !(event.ctrlKey || event.metaKey || event.altKey) && this.#press(event) && event.preventDefault(),
    );
  }

  #drag(id, pixel) {
    const from = this.#pointers.get(id);
    const other = [...this.#pointers].find(([key]) => key !== id)?.[1];
    const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    this.#pointers.set(id, pixel);
    this.#moved += apart(from, pixel);
    if (other) return this.zoom(apart(pixel, other) / Math.max(apart(from, other), 1), other);
    const { across, up } = this.#frame;
    this.#setView({
      x: this.view.x - (pixel[0] - from[0]) / across,
      y: this.view.y + (pixel[1] - from[1]) / up,
    });
  }

  #tap(pixel) {
    const { x, y } = this.#measure().metres(...pixel);
    const { step, width, length } = this.plot;
    if ([x, y].some((value, axis) => value < -step / 2 || value > this.size[axis] - step / 2)) return;
    const cell = this.cellAt(x, y);
    this.select(cell);
    this.onPick({ ...cell, x: clamp(x, 0, width), y: this.plot.rows > 1 ? clamp(y, 0, length) : 0 });
  }

  /** Returns whether the key was one of the map's. */
  #press({ key, shiftKey }) {
    const { step } = this.plot;
    const at = this.scene.selected ?? this.cellAt(this.view.x, this.view.y);
    const factor = { "+": 1.6, "=": 1.6, "-": 1 / 1.6, 0: 0 }[key];
    if (ARROWS[key]) {
      const [up, right] = ARROWS[key].map((cells) => cells * (shiftKey ? 10 : 1));
      this.select(this.cellAt((at.column + right) * step, (at.row + up) * step));
    } else if (key === "Enter" || key === " ") {
      this.select(at);
      this.onPick({ ...at, ...this.centreOf(at) });
    } else if (factor !== undefined) this.zoom(factor);
    else return false;
    return true;
  }
}
