// The key to a map.

import { fill, h } from "./dom.js";
import { paintMarker } from "./marks.js";
import {
  HAZARD,
  NOT_LOOKED_AT,
  NO_DETECTION,
  STATE_NAMES,
  UNSURVEYED,
  contextOf,
  fillOf,
  paintRamp,
} from "./paint.js";

/** `markers` are pairs of a shape and its meaning. */
export function fillLegend(list, layer, markers = []) {
  const item = (words, paint) => {
    const canvas = h("canvas", { "aria-hidden": "true" });
    paint(contextOf(canvas, 22, 22));
    return h("li", canvas, words);
  };
  const swatch = (state, words) =>
    item(words, (context) => {
      Object.assign(context, { fillStyle: fillOf(context, state) }).fillRect(0, 0, 22, 22);
      context.strokeRect(0, 0, 22, 22);
    });
  let areas = [HAZARD, NO_DETECTION, UNSURVEYED, NOT_LOOKED_AT].map((state) =>
    swatch(state, STATE_NAMES[state]),
  );
  if (layer) {
    const ramp = h("canvas.ramp", { "aria-hidden": "true" });
    const short = (value) => String(+value.toPrecision(3));
    paintRamp(ramp);
    areas = [
      !layer.image && h("li", short(layer.low), ramp, short(layer.high)),
      h("li", layer.meaning),
      swatch(NOT_LOOKED_AT, layer.veiled ? "unsurveyed" : "no reading"),
      layer.outlined &&
        item("hazard", (context) => Object.assign(context, { lineWidth: 2 }).strokeRect(2, 2, 18, 18)),
    ];
  }
  const shapes = markers.map(([shape, words]) =>
    item(words, (context) => {
      context.scale(0.68, 0.68);
      paintMarker(context, 16, 16, shape);
    }),
  );
  return fill(list, areas, shapes);
}
