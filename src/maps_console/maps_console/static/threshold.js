// Shows what another threshold would flag. The run is not changed, and no more ground is cleared.

import { get } from "./api.js";
import {
  button,
  bytes,
  counted,
  field,
  fill,
  h,
  numberInput,
  oneAtATime,
  placeText,
  probability,
  showing,
  table,
  whole,
} from "./dom.js";

const LISTED = 20;

export function thresholdPanel({ run, map, leaving }) {
  const own = +run.threshold.toPrecision(3);
  const outcome = h("div");
  const slider = h("input", { type: "range", min: 0.01, max: 0.99, step: 0.01, value: own });
  const exact = numberInput({ min: 0, max: 1, value: own });
  let open = false;

  const load = oneAtATime(() =>
    showing(outcome, outcome.firstChild ? "" : "Working it out…", async () => {
      const threshold = exact.value;
      if (!open || +threshold === own) return map.preview(null);
      const changed = await get("threshold", { run: run.name, threshold }, () => !leaving.aborted).catch(
        (error) => {
          map.preview(null);
          throw error;
        },
      );
      if (open)
        map.preview(
          { ...changed, states: bytes(changed.states) },
          `A preview at the threshold ${threshold}. The run is unchanged.`,
        );
      return differences(run, changed, threshold);
    }),
  );

  function set(value, typed) {
    slider.value = value;
    if (!typed) exact.value = value;
    load();
  }

  slider.addEventListener("input", () => set(slider.value));
  exact.addEventListener("input", () => exact.value && set(exact.value, true));
  const element = h(
    "div",
    h("p", `The model flags a cell whose score reaches ${own}. Move the threshold to see what would change.`),
    h("div.row", field("Threshold", slider)),
    h(
      "div.row",
      field("Exact value", exact),
      button("Back to the model's", () => set(own)),
    ),
    outcome,
    h(
      "p.soft",
      "“No detection” was validated only at the model's threshold. " +
        "So a cell that a higher one stops flagging becomes unsurveyed, never clear.",
    ),
  );
  return {
    element,
    enter: () => ((open = true), load()),
    leave() {
      open = false;
      map.preview(null);
      fill(outcome);
    },
  };
}

function differences(run, changed, threshold) {
  const near = (spots, spot) => spots.some(({ x, y }) => Math.hypot(x - spot.x, y - spot.y) <= run.plot.step);
  const list = (title, spots) =>
    spots.length > 0 && [
      h("h2", `${counted(spots.length, "detection")} would be ${title}`),
      h(
        "ul",
        spots.slice(0, LISTED).map((spot) => h("li", `${placeText(spot)}, score ${probability(spot.score)}`)),
        spots.length > LISTED && h("li", "and more"),
      ),
    ];
  const row = (name, state) => [name, whole(run.counts[state]), whole(changed.counts[state])];
  const rows = [["Detections", whole(run.detections.length), whole(changed.detections.length)]];
  return [
    table(
      ["", "The run", `At ${threshold}`],
      [
        ...rows,
        row("Hazard cells", "hazard"),
        row("No detection", "no_detection"),
        row("Unsurveyed", "unsurveyed"),
      ],
    ),
    list(
      "gained",
      changed.detections.filter((spot) => !near(run.detections, spot)),
    ),
    list(
      "lost",
      run.detections.filter((spot) => !near(changed.detections, spot)),
    ),
  ];
}
