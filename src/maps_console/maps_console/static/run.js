// The page of one run: its map, beside a panel with a tab for each job.

import { get, post } from "./api.js";
import { cellPanel } from "./cell.js";
import { digsPanel } from "./digs.js";
import { button, bytes, fill, h, link, problem, showing, timeText } from "./dom.js";
import { filesPanel } from "./files.js";
import { layeredMap } from "./layers.js";
import { minesPanel } from "./mines.js";
import { modelPanel } from "./model.js";
import { radarPanel } from "./radar.js";
import { chips, isRunning } from "./runs.js";
import { summaryPanel } from "./summary.js";
import { thresholdPanel } from "./threshold.js";

export async function openRun(name) {
  const run = await get("run", { run: name });
  if (!run.problem) [run.states, run.scores] = [run.states, run.scores].map(bytes);
  return run;
}

export function runPage(element, values, leaving) {
  const name = values.get("name") ?? "";
  const load = () =>
    showing(element, "Opening the run…", async () => {
      const [run, records] = await Promise.all([openRun(name), get("records", { run: name })]);
      const rewrite = (outcome) =>
        showing(outcome, "Writing the results from the recording…", async () => {
          await post("results", { run: name });
          load();
        });
      const note = [run.place?.site, timeText(run.started)].filter(Boolean).join(" · ");
      return [
        h("div.title", h("h1", name), chips(run), h("span.soft", note)),
        isRunning(run) &&
          h(
            "p.notice",
            "It is being surveyed now, and this page is not live. ",
            h("a", { href: link("live", { survey: run.id }) }, "Follow the survey"),
          ),
        run.problem ? withoutResults(run, rewrite) : withResults(run, records, rewrite, values, leaving),
      ];
    });
  document.title = `${name} · MAPS console`;
  load();
}

function withoutResults(run, rewrite) {
  const outcome = h("div");
  const words = "A run that was killed has its recording, from which the map and the report can be written.";
  const write = button("Write the results", () => rewrite(outcome), "button.primary");
  return h("div.card", problem(run.problem), h("p", words), h("div.row", write), outcome);
}

/**
 * A panel is made from `page`, and returns its `element`. It may also have `enter` and `leave`, and `pick`
 * to take the taps on the map while it is open.
 */
function withResults(run, records, rewrite, values, leaving) {
  const hasRadar = run.agents.some((agent) => agent.form === "traces");
  const makers = Object.entries({
    Summary: summaryPanel,
    Cell: cellPanel,
    Radar: hasRadar && radarPanel,
    Threshold: run.threshold != null && thresholdPanel,
    Digs: digsPanel,
    Mines: minesPanel,
    Model: run.judged && modelPanel,
    Files: filesPanel,
  }).filter(([, make]) => make);
  const panels = new Map();
  const body = h("div", { role: "tabpanel" });
  const map = layeredMap(run, (picked) => (current.pick ?? open("Cell").pick)(picked), leaving);
  let current = null;

  const page = {
    run,
    map,
    records,
    rewrite,
    leaving,
    /** Send a change of the digs or the truth, and keep what the run then holds. */
    async change(request, given) {
      page.records = await post(request, { run: run.name, ...given });
      map.mark(page.records);
    },
    inspect(spot) {
      const cell = map.view.cellAt(spot.x, spot.y);
      map.view.select(cell);
      open("Cell").pick(cell);
      tabs[1].focus();
    },
  };

  const tabs = makers.map(([name]) =>
    h("button", { type: "button", role: "tab", onclick: () => open(name) }, name),
  );
  function open(name) {
    if (!panels.has(name)) panels.set(name, new Map(makers).get(name)(page));
    if (current === panels.get(name)) return current;
    current?.leave?.();
    current = panels.get(name);
    for (const tab of tabs) {
      const chosen = tab.textContent === name;
      Object.assign(tab, { ariaSelected: chosen, tabIndex: chosen ? 0 : -1 });
    }
    fill(Object.assign(body, { ariaLabel: name }), current.element);
    values.set("tab", name);
    if (!leaving.aborted) history.replaceState(null, "", link("run", values));
    current.enter?.();
    return current;
  }

  function onkeydown(event) {
    const at = tabs.indexOf(event.target);
    const next = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    tabs.at(next % tabs.length).focus();
    tabs.at(next % tabs.length).click();
  }

  map.mark(records);
  open(makers.some(([name]) => name === values.get("tab")) ? values.get("tab") : "Summary");
  return h(
    "div.split",
    h("section.card.map-card", { "aria-label": "Map" }, map.parts),
    h("section.card", h("div.tabs", { role: "tablist", onkeydown }, tabs), body),
  );
}
