// The list of runs, and the welcome that takes its place while there are none.

import { get } from "./api.js";
import { button, check, counted, field, fill, h, link, showing, timeText, whole } from "./dom.js";
import { feed } from "./feed.js";
import { demoButton } from "./live.js";

const PAGE = 200; // runs that are listed at once

export const isRunning = (run) =>
  feed.state?.surveys.some((survey) => survey.id === run.id && survey.running);
export const sizeText = (run) =>
  run.size[1] > 0.011
    ? `${+run.size[0].toFixed(2)} × ${+run.size[1].toFixed(2)} m`
    : `a line of ${+run.size[0].toFixed(2)} m`;

export function chips(run) {
  const words = [
    run.simulated ? "Simulated" : "Real ground",
    { imported: "Imported", replayed: "Replay" }[run.source],
  ];
  return [...words, !run.judged && "No model"].filter(Boolean).map((word) => h("span.chip", word));
}

export function runsPage(element, _, leaving) {
  const load = (busy) =>
    showing(element, busy, async () => {
      const { folder, runs } = await get("runs");
      return runs.length ? runList(folder, runs) : welcome(folder);
    });
  // The list changes when a survey begins or ends, and may have while the console was away.
  const situation = () => feed.fresh && feed.state.surveys.map(({ id, running }) => id + running).join();
  let known = situation();
  const update = () => {
    const now = situation();
    if (now !== false && now !== known && (known !== false || element.querySelector(".problem"))) load("");
    if (now !== false) known = now;
  };
  feed.listeners.add(update);
  leaving.onabort = () => feed.listeners.delete(update);
  load("Reading the folder…");
}

function welcome(folder) {
  return h(
    "div.card.welcome",
    h("h1", "Welcome to MAPS"),
    h("p", "There are no runs in ", h("code", folder), " yet. You need no rig to see what MAPS does."),
    h("h2", "Watch a survey"),
    h(
      "p",
      "Five simulated sensors search a small plot for buried mines, and you see the map fill in. " +
        "It takes under a minute.",
    ),
    demoButton(),
    h("h2", "Watch a swarm"),
    h("p", "Simulated robots decide which colour covers more of a floor, while some of them lie."),
    h("div.row", h("a.button", { href: "#/swarm" }, "Play a swarm episode")),
    h("h2", "Bring your own data"),
    h("p", "Radar files, pictures and other robots' bags become runs with ", h("code", "maps import"), "."),
  );
}

function runList(folder, runs) {
  const picked = new Set();
  const list = h("ul.list");
  const more = h("p.soft");
  const compare = button(
    "Compare two",
    () =>
      (location.hash = link(
        "compare",
        [...picked].map((name) => ["name", name]),
      )),
  );
  const search = h("input", { type: "search", oninput: () => draw() });
  compare.disabled = true;

  function line(run) {
    const onchange = ({ target }) => {
      target.checked ? picked.add(run.name) : picked.delete(run.name);
      compare.disabled = picked.size !== 2;
    };
    const box = h("input", {
      type: "checkbox",
      checked: picked.has(run.name),
      onchange,
      "aria-label": `Compare ${run.name}`,
    });
    if (run.problem) return h("li", h("b", run.name), h("p.notice", run.problem));
    const running = isRunning(run);
    const href = running ? link("live", { survey: run.id }) : link("run", { name: run.name });
    const results = run.judged
      ? `${counted(run.detections ?? 0, "detection")}, ` +
        `${whole(run.unsurveyed ?? 0)} of ${counted(run.cells, "cell")} unsurveyed`
      : counted(run.cells, "cell");
    const state = running ? "Being surveyed now" : "unsurveyed" in run ? results : "No results yet";
    const about = h("span.title", chips(run), h("span", state));
    const name = h("span", h("b", run.name), h("small", `${timeText(run.started)} · ${sizeText(run)}`));
    return h("li.run-line", h("a", { href }, name, about), check("", box));
  }

  function draw() {
    const found = runs.filter((run) => run.name.toLowerCase().includes(search.value.toLowerCase()));
    fill(list, found.slice(0, PAGE).map(line));
    fill(
      more,
      found.length > PAGE
        ? `The newest ${PAGE} of ${whole(found.length)} are listed; search for the others.`
        : !found.length && "No run has such a name.",
    );
  }

  draw();
  return [
    h("div.title", h("h1", "Runs"), h("span.soft", folder)),
    h(
      "section.card",
      h("div.row", field("Search by name", search), compare),
      h("p.soft", "Tick two runs to set them side by side."),
      list,
      more,
    ),
  ];
}
