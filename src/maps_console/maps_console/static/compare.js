// Two runs side by side. If their plots have the same grid, the maps move together and are compared by cell.

import { get } from "./api.js";
import { cellFacts } from "./cell.js";
import { counted, h, link, showing, table, timeText, whole } from "./dom.js";
import { layeredMap } from "./layers.js";
import { NOT_LOOKED_AT, STATE_NAMES, UNSURVEYED } from "./paint.js";
import { openRun } from "./run.js";
import { chips, sizeText } from "./runs.js";
import { scoredText } from "./summary.js";

const FACTS = {
  Date: (run) => timeText(run.started),
  Plot: sizeText,
  Agents: (run) => run.agents.map(({ name }) => name).join(", "),
  Model: (run) => run.model || "none",
  Looks: (run) => whole(run.looks),
  Detections: (run) => (run.judged ? whole(run.detections.length) : "no model"),
  "Hazard cells": (run) => whole(run.counts.hazard),
  "No detection": (run) => whole(run.counts.no_detection),
  Unsurveyed: (run) => whole(run.counts.unsurveyed),
  "Against truth": (run) => (run.scored ? scoredText(run) : "not scored"),
};

export function comparePage(element, values, leaving) {
  showing(element, "Opening the runs…", async () => {
    const runs = await Promise.all(values.getAll("name").slice(0, 2).map(openRun));
    const failed = runs.find((run) => run.problem);
    if (runs.length < 2 || failed) throw new Error(failed?.problem ?? "Tick two runs in the list of runs.");
    const alike = ["rows", "columns", "step"].every((key) => runs[0].plot[key] === runs[1].plot[key]);
    const cells = runs.map(() => h("div"));
    const maps = runs.map((run, side) =>
      layeredMap(run, (cell) => (alike ? [0, 1] : [side]).forEach((each) => inspect(each, cell)), leaving),
    );

    function inspect(side, { row, column }) {
      maps[side].view.select({ row, column });
      showing(cells[side], "", async () =>
        cellFacts(await get("cell", { run: runs[side].name, row, column })),
      );
    }

    maps.forEach((map, side) => {
      const other = maps[1 - side];
      const offers = (value) => [...other.choice.options].some((option) => option.value === value);
      map.choice.addEventListener("change", () => offers(map.choice.value) && other.choose(map.choice.value));
      if (!alike) return;
      map.view.onMove = (view) => {
        Object.assign(other.view.view, view);
        other.view.show({});
      };
    });
    const card = (run, side) =>
      h(
        "section.card",
        { "aria-label": run.name },
        h("div.title", h("h2", h("a", { href: link("run", { name: run.name }) }, run.name)), chips(run)),
        maps[side].parts,
        cells[side],
      );
    const facts = Object.entries(FACTS).map(([name, of]) => [h("b", name), ...runs.map(of)]);
    return [
      h("div.title", h("h1", "Two runs")),
      h(
        "div.stack",
        h("div.pair-of-runs", runs.map(card)),
        h(
          "section.card.even",
          table(["", ...runs.map(({ name }) => name)], facts),
          alike
            ? differences(runs)
            : h("p.soft", "The plots have different grids, so their cells are not compared."),
        ),
      ),
    ];
  });
}

function differences(runs) {
  const counts = new Map();
  const named = (state) => STATE_NAMES[state === NOT_LOOKED_AT ? UNSURVEYED : state];
  runs[0].states.forEach((state, cell) => {
    const pair = [named(state), named(runs[1].states[cell])];
    if (pair[0] !== pair[1]) counts.set(pair.join(), (counts.get(pair.join()) ?? 0) + 1);
  });
  const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
  const rows = [...counts]
    .sort((a, b) => b[1] - a[1])
    .map(([pair, count]) => [...pair.split(","), whole(count)]);
  return [
    h("h2", `${counted(total, "cell")} with different states`),
    total > 0 && table([...runs.map(({ name }) => name), "Cells"], rows),
  ];
}
