// What a run found, and what its "no detection" means.

import { button, counted, h, placeText, probability, sentence, table, tiles, whole } from "./dom.js";
import { digList } from "./layers.js";
import { sizeText } from "./runs.js";

const LISTED = 100;

export const scoredText = ({ detections, scored }) =>
  `${detections.length - scored.false_alarms} of ${counted(scored.mines, "known mine")} found, ` +
  `with ${counted(scored.false_alarms, "false alarm")}`;

/** A numbered spot of the dig list. Its number is a button. */
export function spotEntry(run, spot, number, onclick) {
  const score = run.judged
    ? `score ${probability(spot.score)}`
    : `${spot.score.toFixed(1)} standard deviations, to ${spot.agent}`;
  const facts = [
    score,
    spot.depth && `about ${spot.depth.toFixed(2)} m deep`,
    spot.anomaly && `an anomaly: ${spot.anomaly}`,
  ];
  const show = Object.assign(button(number, onclick, "button.number"), {
    ariaLabel: `Show number ${number}`,
  });
  return h(
    "div.entry",
    show,
    h("div", h("b", placeText(spot)), h("div.soft", facts.filter(Boolean).join(" · "))),
  );
}

export function summaryPanel(page) {
  const { run } = page;
  const spots = digList(run);
  const { hazard, no_detection, unsurveyed } = run.counts;
  const figures = run.judged
    ? [
        ["Detections", spots.length],
        ["Hazard cells", hazard],
        ["No detection", no_detection],
        ["Unsurveyed", unsurveyed],
      ]
    : [
        ["Looks", run.looks],
        ["Unsurveyed", unsurveyed],
      ];
  const entries = spots.slice(0, LISTED).map((spot, at) =>
    h(
      "li",
      spotEntry(run, spot, at + 1, () => page.inspect(spot)),
    ),
  );
  const element = h(
    "div",
    tiles(figures.map(([name, count]) => [name, whole(count)])),
    h(
      "p.soft",
      `${sizeText(run)} · ${counted(run.cells, "cell")} · ${counted(run.looks, "look")} · ` +
        `${run.agents.map(({ name }) => name).join(", ")}`,
    ),
    run.scored &&
      h(
        "p",
        sentence(`${scoredText(run)}${page.records.report_outdated ? ", by an earlier list of mines" : ""}`),
      ),
    !run.judged &&
      h(
        "p.notice",
        "This run has no model, so nothing was judged and all its ground is unsurveyed. " +
          "A spot that stands out may be a stone, and a mine may not stand out.",
      ),
    run.not_cleared && h("p.notice", `No cell is cleared: ${run.not_cleared}.`),
    run.faulty.map((words) => h("p.notice", words)),
    h("h2", run.judged ? "Detections" : "Spots that stand out"),
    entries.length ? h("ol.list", entries) : h("p", "None."),
    spots.length > LISTED && h("p.soft", "The Digs tab lists them all."),
    run.judged &&
      unsurveyed > 0 && [
        h("h2", "Why cells are unsurveyed"),
        table(
          ["Reason", "Cells"],
          run.why_unsurveyed.map(([why, cells]) => [sentence(why), whole(cells)]),
        ),
      ],
    run.envelope.length > 0 &&
      h(
        "details",
        h("summary", "What “no detection” means here"),
        h("p", run.envelope[0]),
        h(
          "ul",
          run.envelope.slice(1).map((line) => h("li", line)),
        ),
      ),
  );
  return { element };
}
