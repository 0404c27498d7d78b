// A run's map with its choice of layers, its markers and its key.

import { get } from "./api.js";
import { bytes, field, fill, h, select, setText, showing } from "./dom.js";
import { fillLegend } from "./legend.js";
import { MapView } from "./map.js";

const READING_NAMES = { pictures: "pictures", traces: "depth slices", numbers: "readings" };
export const SLOW = "Reading the recording. On a large run this takes a minute or two…";

export const digAt = (digs, { x, y }) => digs.find((dig) => Math.hypot(dig.x - x, dig.y - y) <= 0.001);

/** The places to dig: the detections, or in a run with no model the spots that stand out. */
export const digList = (run) => (run.judged ? run.detections : run.standouts.slice(0, 20));

export const scoreLayer = (levels) => ({
  levels,
  low: 0,
  high: 1,
  meaning: "probability of a mine",
  veiled: true,
  outlined: true,
});

function layersOf(run) {
  const each = (kind, name) =>
    run.agents.map((agent) => [`${kind}:${agent.name}`, `${agent.name}: ${name(agent)}`]);
  const readings = each("readings", (agent) => READING_NAMES[agent.form]);
  if (!run.judged) return [["anomalies", "What stands out"], ...readings, ["states", "Coverage"]];
  return [
    ["states", "Hazard map"],
    ["scores", "Fused score"],
    ...each("opinions", () => "its own opinion"),
    ...readings,
  ];
}

async function loadLayer(run, choice, isWanted) {
  const [kind, agent] = choice.split(":");
  const common = { outlined: run.judged };
  if (kind === "states") return null;
  if (kind === "scores") return scoreLayer(run.scores);
  const layer = { ...common, ...(await get(kind, { run: run.name, agent: agent ?? "" }, isWanted)) };
  for (const part of layer.slices ?? [layer]) part.levels = bytes(part.levels);
  if (layer.picture) await (layer.image = h("img", { src: layer.picture })).decode();
  if (kind === "opinions")
    return { ...layer, meaning: `probability of a mine, by ${agent} alone`, veiled: true };
  const quantity = layer.slices
    ? "echo, over the median at its depth"
    : layer.image
      ? "the middle of each picture"
      : "reading";
  const meaning = kind === "anomalies" ? "standard deviations from the background" : quantity;
  return { ...layer, meaning: `${meaning}; this layer clears no ground` };
}

export function layeredMap(run, onPick, leaving) {
  const view = new MapView(run.plot, onPick);
  const choice = select(layersOf(run));
  const legend = h("ul.legend");
  const status = h("div");
  const banner = h("div");
  const depth = h("input", { type: "range", min: 0, value: 0, oninput: draw });
  const depthField = field("Depth", depth);
  const choiceField = field("Layer", choice);
  const loaded = new Map();
  let layer = null;
  let preview = null;
  let records = { digs: [], mines: null };

  function draw() {
    let shown = preview ? null : layer;
    depthField.hidden = !shown?.slices;
    if (shown?.slices) {
      depth.max = layer.slices.length - 1;
      const { top, bottom, levels } = layer.slices[depth.value];
      depth.ariaValueText = `${Math.round(100 * top)} to ${Math.round(100 * bottom)} cm`;
      setText(depthField.firstChild, `Depth ≈ ${depth.ariaValueText}`);
      shown = { ...layer, levels };
    }
    const spots = preview?.detections ?? digList(run);
    const { digs, mines } = records;
    const markers = [
      ...(mines ?? []).map(({ x, y }, at) => ({
        x,
        y,
        shape: "mine",
        label: records.editing && `M${at + 1}`,
      })),
      ...spots.map(({ x, y }, at) => ({
        x,
        y,
        shape: digAt(digs, { x, y }) ? "dig" : "detection",
        label: `${at + 1}`,
      })),
      ...digs.filter((dig) => !digAt(spots, dig)).map(({ x, y }) => ({ x, y, shape: "dig" })),
    ];
    const meanings = [
      ["detection", run.judged ? "detection" : "stands out"],
      ["dig", "dug"],
      ["mine", "known mine"],
    ];
    fillLegend(
      legend,
      shown,
      meanings.filter(([shape]) => markers.some((marker) => marker.shape === shape)),
    );
    view.show({ states: preview?.states ?? run.states, layer: shown, markers });
  }

  function choose(value) {
    choice.value = value;
    layer = loaded.get(value) ?? null;
    draw();
    return showing(status, value.startsWith("readings") && !layer ? SLOW : "", async (isCurrent) => {
      if (!loaded.has(value))
        loaded.set(value, await loadLayer(run, value, () => isCurrent() && !leaving.aborted));
      if (!isCurrent()) return;
      layer = loaded.get(value);
      draw();
    });
  }

  choice.addEventListener("change", () => choose(choice.value));
  choose(choice.value);
  return {
    view,
    choice,
    choose,
    parts: [h("div.row", choiceField, depthField), status, banner, view.element, legend],
    /** Show these digs and known mines. */
    mark(given) {
      records = given;
      draw();
    },
    /** Show other states and detections in place of the run's, with a note that says so. Null ends that. */
    preview(given, words) {
      preview = given;
      choiceField.hidden = Boolean(given);
      fill(banner, given && h("p.notice", words));
      draw();
    },
  };
}
