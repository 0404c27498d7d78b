// The dig list. Each finding is saved as soon as it is given.

import { button, field, fill, h, numberInput, placeText, problem, setText, showing } from "./dom.js";
import { digAt, digList } from "./layers.js";
import { spotEntry } from "./summary.js";

const FINDINGS = { mine: "Mine", no_mine: "Not a mine" };
const BATCH = 50; // entries that are added to the list at a time

export function digsPanel(page) {
  const { run, map } = page;
  const spots = digList(run);
  const count = h("h2");
  const bar = h("progress", { max: spots.length || 1, "aria-label": "Detections dug" });
  const list = h("ol.list");
  const others = h("ul.list");
  const outcome = h("div");
  const more = button("List more", extend);
  const [x, y] = [run.plot.width, run.plot.length].map((max) => numberInput({ min: 0, max }));
  const show = (spot) => map.view.select(map.view.cellAt(spot.x, spot.y));

  /** The buttons and the note of one place. */
  function verdict(spot, label) {
    const saved = () => digAt(page.records.digs, spot);
    const status = h("div");
    const note = h("input.grow", {
      maxlength: 500,
      placeholder: "Note: what came out",
      "aria-label": "Note",
      value: saved()?.note,
    });
    const buttons = Object.entries(FINDINGS).map(([found, words]) =>
      Object.assign(
        button(words, () => save(saved()?.found === found ? "not_dug" : found)),
        { value: found },
      ),
    );
    const mirror = () => buttons.forEach((each) => (each.ariaPressed = saved()?.found === each.value));
    let queue = Promise.resolve(); // a note is saved as its field is left, just before a button's own change
    const save = (found) =>
      showing(status, "", async () => {
        const sending = queue.then(() =>
          page.change("dig", { x: spot.x, y: spot.y, found: found ?? saved().found, note: note.value }),
        );
        queue = sending.catch(() => {});
        await sending.catch((error) => Promise.reject(new Error(`Not saved: ${error.message}`)));
        mirror();
        tally();
      });
    note.addEventListener("change", () => saved() && save());
    mirror();
    return h("div", { role: "group", "aria-label": label }, h("div.row", buttons, note), status);
  }

  function extend() {
    const first = list.children.length;
    const entry = (spot, number) =>
      h(
        "li",
        spotEntry(run, spot, number, () => show(spot)),
        verdict(spot, `Dig ${number}`),
      );
    list.append(...spots.slice(first, first + BATCH).map((spot, at) => entry(spot, first + at + 1)));
    more.hidden = list.children.length >= spots.length;
  }

  function tally() {
    bar.value = spots.filter((spot) => digAt(page.records.digs, spot)).length;
    setText(count, `${bar.value} of ${spots.length} dug`);
  }

  const otherEntry = (spot) => h("li", h("b", placeText(spot)), verdict(spot, `Dig at ${placeText(spot)}`));

  function addOther() {
    const spot = { x: x.valueAsNumber, y: y.valueAsNumber };
    if (!x.value || !y.value || !x.validity.valid || !y.validity.valid)
      return fill(outcome, problem("Tap the map, or give x and y on the plot."));
    if (digAt([...spots, ...page.records.digs], spot))
      return fill(outcome, problem("That place is already listed."));
    fill(outcome);
    others.append(otherEntry(spot));
    others.lastChild.querySelector("button").focus();
  }

  extend();
  tally();
  fill(others, page.records.digs.filter((dig) => !digAt(spots, dig)).map(otherEntry));
  const element = h(
    "div",
    count,
    bar,
    page.records.problems.map(problem),
    h(
      "p.soft",
      "Each finding is saved at once. Press it again to withdraw it. " +
        "Depths are estimates: a mine may lie nearer the surface.",
    ),
    list,
    h("div.row", more),
    h("h2", "Digs elsewhere"),
    h("p.soft", "For a mine that was missed, tap its place on the map."),
    others,
    h("div.row", field("x (m)", x), field("y (m)", y), button("Add this place", addOther)),
    outcome,
  );
  return {
    element,
    pick: (spot) =>
      ([x.value, y.value] = [spot.x, spot.y].map((value) => Math.floor(100 * value + 1e-6) / 100)),
  };
}
