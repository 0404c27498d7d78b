// Updates a model with the run's verdicts, and saves it as a new file.

import { download, post } from "./api.js";
import {
  button,
  check,
  counted,
  field,
  fill,
  form,
  h,
  placeText,
  probability,
  select,
  sentence,
  showing,
  table,
} from "./dom.js";

export function modelPanel(page) {
  const { run } = page;
  const outcome = h("div");
  const settings = h("div");

  function enter() {
    const { digs, mines, models } = page.records;
    const found = digs.filter((dig) => dig.found === "mine").length;
    const stem = `${run.name
      .replace(/[^\p{L}\p{N}_.-]+/gu, "-")
      .replace(/^[.-]+/, "")
      .slice(0, 48)}-updated`;
    let suggested = stem;
    for (let number = 2; models.includes(suggested); number++) suggested = `${stem}-${number}`;
    const name = h("input", { value: suggested, required: true, maxlength: 64 });
    const start = select([["", "The run's own model"], ...models]);
    const known = h("input", { type: "checkbox", checked: true });
    const submit = h("button.primary", { disabled: !digs.length && !mines?.length }, "Update the model");
    const update = () =>
      showing(outcome, "Learning from the verdicts…", async () => {
        submit.disabled = true;
        const asked = { run: run.name, name: name.value, start: start.value, with_known: known.checked };
        const result = await post("model", asked).finally(() => (submit.disabled = false));
        if (result.model) models.unshift(result.model);
        enter();
        return resultView(result, run.threshold);
      });
    fill(
      settings,
      h("h2", "Update the model"),
      h(
        "p",
        `The digs found ${counted(found, "mine")} and ${counted(digs.length - found, "false alarm")}. ` +
          `The update is a new file: no model or run is changed.`,
      ),
      form(
        update,
        h("div.row", field("Start from", start)),
        h("div.row", field("Name of the new model", name)),
        mines?.length > 0 && check(`Also learn from the ${counted(mines.length, "known mine")}`, known),
        h("div.row", submit),
      ),
    );
  }
  return { element: h("div", settings, outcome), enter };
}

function resultView({ model, path, lessons }, threshold) {
  const saving = h("div");
  const rows = lessons.map(({ verdict, before, after, problem }) => [
    placeText(verdict),
    verdict.mine ? "Mine" : "Not a mine",
    problem ? `Left out. ${sentence(problem)}` : `${probability(before)} → ${probability(after)}`,
  ]);
  return [
    model
      ? h("p.done", { role: "status" }, "Saved as ", h("code", path))
      : h("p.problem", { role: "alert" }, "No verdict could be learned, so no model was written."),
    table(["Place", "Verdict", `Fused probability (threshold ${+(threshold ?? 0).toPrecision(3)})`], rows),
    model && [
      h(
        "p.notice",
        "The new model detects, but clears no ground until it is scored on new plots with ",
        h("code", "maps evaluate RUN... --model FILE --out NEW_FILE"),
        ".",
      ),
      h(
        "div.row",
        button("Download the model", () => showing(saving, "", async () => void (await download({ model })))),
      ),
      saving,
    ],
  ];
}
