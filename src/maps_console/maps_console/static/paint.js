// Draws maps. Every state has a pattern and every marker a shape, so none is told by its colour alone.

import { FONT, INK, paintAxes, strokeTwice } from "./marks.js";

// These codes are those of maps_core.runtime.updates.
export const UNSURVEYED = 0;
export const NO_DETECTION = 1;
export const HAZARD = 2;
export const NOT_LOOKED_AT = 3;
export const NO_LEVEL = 255;
export const STATE_NAMES = ["unsurveyed", "no detection", "hazard", "unsurveyed: not looked at"];

const FILLS = {
  [UNSURVEYED]: { ground: "#f7c948", ink: "#5c3d00", marks: "dots" },
  [NO_DETECTION]: { ground: "#d3ecd6" },
  [HAZARD]: { ground: "#a8120d", ink: "#ffffff99", marks: "crosses" },
  [NOT_LOOKED_AT]: { ground: "#d5d9de", ink: "#6b7480", marks: "stripes" },
  veil: { ink: "#3d4957", marks: "stripes" }, // over a layer, where the ground is unsurveyed
};
// From light to dark, so that it also reads in grey.
const RAMP = [
  [255, 251, 224],
  [253, 190, 110],
  [226, 88, 80],
  [130, 36, 120],
  [24, 12, 60],
];
const COLOURS = Array.from({ length: NO_LEVEL }, (_, level) => {
  const at = (level / (NO_LEVEL - 1)) * (RAMP.length - 1);
  const below = Math.min(Math.floor(at), RAMP.length - 2);
  return [...RAMP[below].map((value, band) => value + (at - below) * (RAMP[below + 1][band] - value)), 255];
});
const TILE = Math.round(10 * devicePixelRatio); // in the screen's own pixels, which is quickest to draw
const tiles = new Map();

function canvasOf(width, height) {
  return Object.assign(document.createElement("canvas"), { width, height });
}

/** Size a canvas for this screen, and return a context whose unit is the CSS pixel. */
export function contextOf(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.font = FONT;
  return context;
}

export function fillOf(context, state) {
  if (!tiles.has(state)) {
    const { ground, ink, marks } = FILLS[state];
    const tile = canvasOf(TILE, TILE);
    const pen = tile.getContext("2d");
    pen.scale(TILE / 32, TILE / 32);
    pen.fillStyle = ground ?? "transparent";
    pen.fillRect(0, 0, 32, 32);
    Object.assign(pen, { strokeStyle: ink, fillStyle: ink, lineWidth: 4 });
    if (marks === "dots")
      pen.fill(new Path2D("M4 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M20 24a4 4 0 1 0 8 0a4 4 0 1 0-8 0"));
    if (marks === "stripes" || marks === "crosses") pen.stroke(new Path2D("M-8 8L8-8M0 32L32 0M24 40L40 24"));
    if (marks === "crosses") pen.stroke(new Path2D("M24-8L40 8M0 0L32 32M-8 24L8 40"));
    tiles.set(state, tile);
  }
  const pattern = context.createPattern(tiles.get(state), "repeat");
  pattern.setTransform(new DOMMatrix().scale(1 / devicePixelRatio));
  return pattern;
}

export function paintRamp(canvas) {
  [canvas.width, canvas.height] = [NO_LEVEL, 1];
  canvas.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(COLOURS.flat()), NO_LEVEL), 0, 0);
}

/**
 * `frame` has the plot, the `box` to draw in, and `px` and `py`, which turn metres into pixels.
 * `scene` has the `states`, and perhaps a `layer` and a radargram's `line`.
 */
export function paintMap(context, frame, scene) {
  const { plot, box, px, py } = frame;
  const { states, layer } = scene;
  const half = plot.step / 2;
  const whole = [
    px(-half),
    py(plot.rows * plot.step - half),
    plot.columns * frame.cellWidth,
    plot.rows * frame.cellHeight,
  ];
  const paint = (state, isIn, least) => {
    context.fillStyle = fillOf(context, state);
    context.fill(cellsPath(frame, isIn, least));
  };
  context.save();
  context.beginPath();
  context.rect(box.left, box.top, box.width, box.height);
  context.clip();
  context.fillStyle = fillOf(context, NOT_LOOKED_AT);
  context.fillRect(...whole);
  if (layer) {
    paintLayer(context, frame, layer, whole);
    if (layer.image) paint(NOT_LOOKED_AT, (cell) => layer.levels[cell] === NO_LEVEL, 1);
    // A low score must not pass for clear ground.
    if (layer.veiled) paint("veil", (cell) => states[cell] !== NO_DETECTION && states[cell] !== HAZARD, 2);
    strokeTwice(
      context,
      outlinePath(frame, (cell) => states[cell] === HAZARD),
      2,
      "#fff",
      INK,
    );
  } else {
    // Where a pixel holds several cells, whatever is not clear is drawn larger and later, so that it shows.
    const isClear = (cell) => states[cell] === NO_DETECTION;
    paint(NO_DETECTION, isClear, 0);
    const besideClear = (cell) =>
      isClear(cell - 1) || isClear(cell + 1) || isClear(cell - plot.columns) || isClear(cell + plot.columns);
    paint(NOT_LOOKED_AT, (cell) => states[cell] === NOT_LOOKED_AT && besideClear(cell), 2);
    paint(UNSURVEYED, (cell) => states[cell] === UNSURVEYED, 2);
    paint(HAZARD, (cell) => states[cell] === HAZARD, 3);
    paintGrid(context, frame, whole);
  }
  Object.assign(context, { strokeStyle: INK, lineWidth: 1 });
  context.strokeRect(...whole);
  if (scene.line) paintLine(context, frame, scene.line, whole);
  context.restore();
  paintAxes(context, frame, whole);
}

/** The first and last row and column that are in view. */
function visible({ plot, box, px, py, cellWidth, cellHeight }) {
  const clamp = (value, count) => Math.min(Math.max(Math.round(value), 0), count - 1);
  const rows = [box.top + box.height, box.top].map((y) => clamp((py(0) - y) / cellHeight, plot.rows));
  return [
    ...rows,
    ...[box.left, box.left + box.width].map((x) => clamp((x - px(0)) / cellWidth, plot.columns)),
  ];
}

/** A rectangle for each stretch of such cells in a row, at least `least` pixels each way. */
function cellsPath(frame, isIn, least) {
  const { plot, px, py, cellWidth, cellHeight } = frame;
  const [bottom, top, left, right] = visible(frame);
  const path = new Path2D();
  const height = Math.max(cellHeight, least);
  for (let row = bottom; row <= top; row++) {
    for (let column = left; column <= right; column++) {
      if (!isIn(row * plot.columns + column)) continue;
      const first = column;
      while (column < right && isIn(row * plot.columns + column + 1)) column++;
      const width = Math.max((column - first + 1) * cellWidth, least);
      path.rect(
        px(((first + column) / 2) * plot.step) - width / 2,
        py(row * plot.step) - height / 2,
        width,
        height,
      );
    }
  }
  return path;
}

function outlinePath(frame, isIn) {
  const { plot, px, py, cellWidth, cellHeight } = frame;
  const [bottom, top, left, right] = visible(frame);
  const path = new Path2D();
  const has = (row, column) => column >= 0 && column < plot.columns && isIn(row * plot.columns + column);
  const side = (x, y, across, down) => (path.moveTo(x, y), path.lineTo(x + across, y + down));
  for (let row = bottom; row <= top; row++) {
    for (let column = left; column <= right; column++) {
      if (!has(row, column)) continue;
      const x = px(column * plot.step) - cellWidth / 2;
      const y = py(row * plot.step) - cellHeight / 2;
      if (!has(row + 1, column)) side(x, y, cellWidth, 0);
      if (!has(row - 1, column)) side(x, y + cellHeight, cellWidth, 0);
      if (!has(row, column - 1)) side(x, y, 0, cellHeight);
      if (!has(row, column + 1)) side(x + cellWidth, y, 0, cellHeight);
    }
  }
  return path;
}

/** Where a pixel holds several cells it shows the highest, so that no peak is lost. */
function paintLayer(context, { plot, cellWidth, cellHeight }, layer, [left, top, width, height]) {
  if (layer.image) return context.drawImage(layer.image, left, top, width, height);
  const [across, up] = [cellWidth, cellHeight].map((side) => Math.ceil(1.5 / side));
  const columns = Math.ceil(plot.columns / across);
  const rows = Math.ceil(plot.rows / up);
  const highest = new Int16Array(rows * columns).fill(-1);
  const image = new ImageData(columns, rows);
  layer.levels.forEach((level, cell) => {
    const block =
      (rows - 1 - Math.floor(cell / plot.columns / up)) * columns +
      Math.floor((cell % plot.columns) / across);
    if (level !== NO_LEVEL && level > highest[block]) highest[block] = level;
  });
  highest.forEach((level, block) => level >= 0 && image.data.set(COLOURS[level], 4 * block));
  const blocks = canvasOf(columns, rows);
  const tall = rows * up * cellHeight;
  blocks.getContext("2d").putImageData(image, 0, 0);
  context.imageSmoothingEnabled = false;
  context.drawImage(blocks, left, top + height - tall, columns * across * cellWidth, tall);
}

function paintGrid(context, frame, [left, top, width, height]) {
  if (Math.min(frame.cellWidth, frame.cellHeight) < 12) return;
  const [bottom, last, first, right] = visible(frame);
  context.fillStyle = "#0f182218";
  for (let row = bottom; row <= last; row++)
    context.fillRect(left, top + height - row * frame.cellHeight, width, 1);
  for (let column = first; column <= right; column++)
    context.fillRect(left + column * frame.cellWidth, top, 1, height);
}

function paintLine(context, { plot, px, py }, { alongY, number }, [left, top, width, height]) {
  const at = number * plot.step;
  context.setLineDash([9, 6]);
  strokeTwice(
    context,
    new Path2D(alongY ? `M${px(at)} ${top}v${height}` : `M${left} ${py(at)}h${width}`),
    3,
    "#fff",
    "#0a4a94",
  );
  context.setLineDash([]);
}
