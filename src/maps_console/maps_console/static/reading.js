// A sensor's reading: pictures, lines or numbers. Two of them share a scale.

import { h } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";

/** `captions` name the readings, if there are two. */
export function readingView(agent, reading, captions = []) {
  const label = (number) => `Reading of ${agent} ${captions[number] ?? ""}`.trim();
  const parts = reading.pictures?.map((src, number) => h("img", { src, alt: label(number) })) ??
    reading.lines?.map((values, number) => lineChart(values, reading.lines.flat(), label(number))) ??
    reading.numbers?.map((text) => h("span.value", text)) ?? [h("span.value.soft", "no reading")];
  const figures = parts.map((part, number) =>
    h("figure", part, captions[number] && h("figcaption", captions[number])),
  );
  return h(reading.radargram ? "div.reading.traces" : "div.reading", figures);
}

function lineChart(values, all, label) {
  const low = Math.min(...all);
  const span = Math.max(...all) - low || 1;
  const chart = document.createElementNS(SVG, "svg");
  const line = document.createElementNS(SVG, "polyline");
  const attributes = {
    viewBox: `0 -8 ${values.length - 1} 116`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": label,
  };
  for (const [name, value] of Object.entries(attributes)) chart.setAttribute(name, value);
  line.setAttribute(
    "points",
    values.map((value, at) => `${at},${100 - (100 * (value - low)) / span}`).join(" "),
  );
  chart.append(line);
  return chart;
}
