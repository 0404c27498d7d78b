// Marks the known mines, which are the run's truth.csv. Changes stay on the page until they are saved.

import { get } from "./api.js";
import {
  button,
  counted,
  field,
  fill,
  form,
  h,
  numberInput,
  problem,
  select,
  setText,
  showing,
  timeText,
} from "./dom.js";

const NEAR = 0.05; // m within which a dug mine is taken to be one that is already marked
const BATCH = 100; // mines that are listed at once
const drafts = new Map(); // by run, so that leaving the page for a moment loses nothing

addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());

export function minesPanel(page) {
  const { run, map } = page;
  const count = h("h2");
  const list = h("ol.list");
  const outcome = h("div");
  const earlier = h("div");
  const unsaved = h("p.notice", "These changes are not saved yet.");
  const more = button("List more", () => draw(list.children.length + BATCH));
  const dug = button("Add the mines that were dug", () => add(...undeclared()));
  const discard = button("Discard changes", () =>
    showing(outcome, "", async () => {
      page.records = await get("records", { run: run.name });
      reset();
    }),
  );
  let draft;

  const undeclared = () =>
    page.records.digs.filter(
      (dig) =>
        dig.found === "mine" && !draft.mines.some(({ x, y }) => Math.hypot(x - dig.x, y - dig.y) < NEAR),
    );

  function reset() {
    drafts.delete(run.name);
    enter();
  }

  function enter() {
    draft = drafts.get(run.name) ?? {
      mines: structuredClone(page.records.mines ?? []),
      version: page.records.version,
    };
    draw(BATCH);
    drawEarlier();
  }

  function edited() {
    drafts.set(run.name, draft);
    fill(outcome);
    mirror();
  }

  function mirror() {
    setText(
      count,
      page.records.mines || drafts.has(run.name)
        ? counted(draft.mines.length, "known mine")
        : "No truth file yet",
    );
    unsaved.hidden = discard.hidden = !drafts.has(run.name);
    dug.hidden = !undeclared().length;
    map.mark({
      ...page.records,
      mines: draft.mines.filter(({ x, y }) => x != null && y != null),
      editing: true,
    });
  }

  function draw(listed) {
    fill(list, draft.mines.slice(0, listed).map(entry));
    more.hidden = listed >= draft.mines.length;
    mirror();
  }

  function add(...spots) {
    draft.mines.push(...spots.map(({ x, y }) => ({ x: +x.toFixed(3), y: +y.toFixed(3) })));
    edited();
    draw(Math.max(list.children.length + spots.length, BATCH));
  }

  function entry(mine, at) {
    const input = (key, label, required = false) => {
      const oninput = ({ target }) => {
        mine[key] = key === "kind" ? target.value : target.value ? target.valueAsNumber : null;
        edited();
      };
      const properties = { value: mine[key], oninput, required };
      return field(
        label,
        key === "kind" ? h("input", { ...properties, maxlength: 100 }) : numberInput(properties),
      );
    };
    const remove = button("Remove", () => {
      draft.mines.splice(at, 1);
      edited();
      draw(list.children.length);
      addButton.focus({ preventScroll: true });
    });
    const sizes = [
      input("x", "x (m)", true),
      input("y", "y (m)", true),
      input("diameter", "Diameter (m)"),
      input("depth", "Depth (m)"),
    ];
    return h(
      "li",
      h(
        "div.mine",
        { role: "group", "aria-label": `Mine ${at + 1}` },
        h("b", `M${at + 1}`),
        h("div.row", sizes, input("kind", "Kind"), remove),
      ),
    );
  }

  const write = (request, given, done) =>
    showing(outcome, "Saving…", async () => {
      await page.change(request, { ...given, version: draft.version });
      reset();
      return h("p.done", { role: "status" }, done);
    });

  function drawEarlier() {
    const versions = [...page.records.earlier].reverse();
    const rewriting = h("div");
    const choice = select(
      versions.map(({ number, replaced }) => [number, `${number}: replaced ${timeText(replaced)}`]),
    );
    const restore = button("Restore", () =>
      write("restore", { number: choice.value }, `Version ${choice.value} is restored.`),
    );
    fill(
      earlier,
      page.records.problems.map(problem),
      page.records.report_outdated && [
        h("p.notice", "The report is not yet scored against these mines."),
        h(
          "div.row",
          button("Write the report again", () => page.rewrite(rewriting)),
        ),
        rewriting,
      ],
      versions.length > 0 && [h("h2", "Earlier versions"), h("div.row", field("Version", choice), restore)],
    );
  }

  const addButton = button("Add a mine", () => {
    add(map.view.centreOf(map.view.scene.selected ?? { row: 0, column: 0 }));
    list.lastChild.querySelector("input").focus();
  });
  const save = () =>
    write("truth", { mines: draft.mines }, "Saved as truth.csv. Any earlier version is kept.");
  const element = h(
    "div",
    count,
    h(
      "p.soft",
      "Tap the map to mark a mine. Mark every one: training and scoring take all other ground to be " +
        "empty. Depth is to the mine's top.",
    ),
    form(
      save,
      list,
      h("div.row", more, addButton, dug),
      unsaved,
      h("div.row", h("button.primary", "Save the mines"), discard),
    ),
    outcome,
    earlier,
  );
  return { element, enter, pick: add, leave: () => map.mark(page.records) };
}
