// What is drawn over a map and around it: its markers and its axes.

export const INK = "#0f1822";
export const FONT = "13px system-ui, sans-serif";

/** A line with a halo, which shows on any ground. */
export function strokeTwice(context, path, lineWidth, halo, colour) {
  Object.assign(context, { strokeStyle: halo, lineWidth: lineWidth + 3 }).stroke(path);
  Object.assign(context, { strokeStyle: colour, lineWidth }).stroke(path);
}

const SHAPES = {
  detection: ["M-8 0a8 8 0 1 0 16 0a8 8 0 1 0-16 0", INK],
  mine: ["M0-13L13 0L0 13L-13 0Z", "#0a4a94"],
  dig: ["M-8-8H8V8H-8Z", INK],
  head: ["M-9 0a9 9 0 1 0 18 0a9 9 0 1 0-18 0M-17 0H-4M4 0H17M0-17V-4M0 4V17", "#0a4a94"],
};

const isInside = (box, x, y) =>
  x > box.left - 2 && x < box.left + box.width + 2 && y > box.top - 2 && y < box.top + box.height + 2;

/** Each marker has an `x` and `y` in metres, a `shape`, and perhaps a `label`. */
export function paintMarkers(context, { box, px, py }, all) {
  const markers = all.filter(({ x, y }) => isInside(box, px(x), py(y)));
  const crowded = markers.length > 60;
  for (const { x, y, shape, label } of markers)
    paintMarker(context, px(x), py(y), shape, crowded ? "" : label, crowded);
}

/** Four corners around a cell. They are wider than a marker, so that neither hides the other. */
export function paintSelection(context, { plot, box, px, py, cellWidth, cellHeight }, { row, column }) {
  const [x, y] = [px(column * plot.step), py(row * plot.step)];
  const [across, up] = [cellWidth, cellHeight].map((side) => Math.max(side / 2, 17));
  const path = new Path2D();
  for (const right of [-1, 1]) {
    for (const down of [-1, 1]) {
      path.moveTo(x + right * (across - 10), y + down * up);
      path.lineTo(x + right * across, y + down * up);
      path.lineTo(x + right * across, y + down * (up - 10));
    }
  }
  if (isInside(box, x, y)) strokeTwice(context, path, 3, "#fff", "#0a4a94");
}

export function paintMarker(context, x, y, shape, label = "", small = false) {
  const [outline, colour] = SHAPES[shape];
  context.save();
  context.translate(x, y);
  if (small) context.scale(0.55, 0.55);
  strokeTwice(context, new Path2D(outline), 2.5, "#fff", colour);
  if (label) {
    Object.assign(context, { font: `bold ${FONT}`, textAlign: "center", textBaseline: "middle" });
    const width = context.measureText(label).width + 8;
    // Each shape has its own corner, and a label turns inward at the canvas's edge.
    const fits = (x + 12 + width) * devicePixelRatio < context.canvas.width;
    const left = fits && shape !== "mine" ? 10 : -10 - width;
    const top = y > 26 && shape !== "mine" ? -24 : 6;
    Object.assign(context, { fillStyle: colour }).fillRect(left, top, width, 18);
    Object.assign(context, { fillStyle: "#fff" }).fillText(label, left + width / 2, top + 10);
  }
  context.restore();
}

export function paintAxes(context, { plot, box, px, py }, [left, top, width, height]) {
  const bottom = Math.min(top + height, box.top + box.height);
  const side = Math.max(left, box.left);
  Object.assign(context, { fillStyle: "#3d4957", textAlign: "center", textBaseline: "top" });
  for (const [x, label] of ticks(px, plot.width, box.left, box.left + box.width, 52)) {
    context.fillRect(x, bottom, 1, 5);
    context.fillText(label, x, bottom + 7);
  }
  context.fillText("x (m)", (side + Math.min(left + width, box.left + box.width)) / 2, bottom + 21);
  Object.assign(context, { textAlign: "right", textBaseline: "middle" });
  for (const [y, label] of ticks(py, plot.rows > 1 ? plot.length : 0, box.top, box.top + box.height, 36)) {
    context.fillRect(side - 5, y, 5, 1);
    context.fillText(label, side - 8, y);
  }
  context.fillText("y (m)", side - 4, Math.max(top, box.top) - 13);
}

/** Round numbers of metres that fall between two pixels, at least `gap` pixels apart. */
function ticks(toPixel, extent, low, high, gap) {
  const scale = toPixel(1) - toPixel(0);
  const least = gap / Math.abs(scale);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((times) => times * decade).find((size) => size >= least);
  const ends = [low, high].map((pixel) => (pixel - toPixel(0)) / scale);
  const found = [];
  const last = Math.min(Math.max(...ends), extent) + 1e-9;
  for (let number = Math.ceil(Math.max(Math.min(...ends), 0) / step); number * step <= last; number++) {
    found.push([toPixel(number * step), String(+(number * step).toFixed(4))]);
  }
  return found;
}
