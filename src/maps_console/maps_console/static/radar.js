// Radargrams, one line of cells at a time. The depth slices are a layer of the map.

import { get } from "./api.js";
import { button, check, field, h, oneAtATime, select, setText, showing } from "./dom.js";
import { SLOW, digList } from "./layers.js";

export function radarPanel({ run, map, leaving }) {
  const { plot } = run;
  const radars = run.agents.filter(({ form }) => form === "traces").map(({ name }) => name);
  const agent = select(radars);
  const direction = select([
    ["x", "Along x"],
    ["y", "Along y"],
  ]);
  const processed = h("input", { type: "checkbox", checked: true });
  const line = h("input", { type: "range", min: 0 });
  const lineField = field("Line", line);
  const picture = h("div");
  const reach = h("input", { type: "range", min: 0.05, max: 1, step: 0.01, oninput: crop });
  const reachField = field("Time", reach);
  let through = map.view.cellAt(digList(run)[0]?.x ?? 0, digList(run)[0]?.y ?? 0);
  let seconds = null;

  const load = oneAtATime(() =>
    showing(picture, seconds ? "" : SLOW, async () => {
      const alongY = direction.value === "y";
      const [axis, extent] = alongY ? ["y", plot.length] : ["x", plot.width];
      const asked = {
        run: run.name,
        agent: agent.value,
        line: line.value,
        along_y: alongY,
        processed: processed.checked,
      };
      const alt = `Radargram along ${axis}, at ${line.ariaValueText}`;
      const traces = await get("radargram", asked, () => !leaving.aborted);
      if (traces.seconds !== seconds) [seconds, reach.value] = [traces.seconds, traces.near / traces.seconds];
      crop();
      return [
        h("div.radargram", h("img", { src: traces.picture, alt })),
        h("div.axis.soft", h("span", "0"), h("span", `${axis} (m)`), h("span", +extent.toFixed(2))),
      ];
    }),
  );

  function crop() {
    reach.ariaValueText = `${(1e9 * seconds * reach.value).toFixed(1)} ns`;
    setText(reachField.firstChild, `Two-way time: down to ${reach.ariaValueText}`);
    picture.style.setProperty("--shown", reach.value);
  }

  function update() {
    const alongY = direction.value === "y";
    const centre = map.view.centreOf(through);
    line.max = (alongY ? plot.columns : plot.rows) - 1;
    line.value = alongY ? through.column : through.row;
    line.ariaValueText = alongY ? `x ${centre.x.toFixed(2)} m` : `y ${centre.y.toFixed(2)} m`;
    setText(lineField.firstChild, `Line: ${line.ariaValueText}`);
    map.view.show({ line: { alongY, number: +line.value } });
    load();
  }

  function scroll(lines) {
    const key = direction.value === "y" ? "column" : "row";
    through = { ...through, [key]: Math.min(Math.max(+line.value + lines, 0), +line.max) };
    update();
  }

  line.addEventListener("input", () => scroll(0));
  for (const control of [agent, direction, processed]) control.addEventListener("change", update);
  const step = (sign, label, lines) =>
    Object.assign(
      button(sign, () => scroll(lines)),
      { ariaLabel: label },
    );
  const slices = () =>
    map.choose(`readings:${agent.value}`).then(() => map.choice.scrollIntoView({ block: "nearest" }));
  const element = h(
    "div",
    h("div.row", radars.length > 1 && field("Radar", agent), plot.rows > 1 && field("Direction", direction)),
    plot.rows > 1 && h("div.row", lineField, step("◀", "Previous line", -1), step("▶", "Next line", 1)),
    picture,
    h("div.row", reachField),
    check("Remove the background, and even out the gain", processed),
    h("div.row", button("Show depth slices on the map", slices)),
    h(
      "p.soft",
      "Light blue has no trace. Slice depths assume moist soil. In dry sand they are half as deep again.",
    ),
  );
  const pick = (cell) => {
    through = cell;
    update();
  };
  return {
    element,
    pick,
    enter: () => pick(map.view.scene.selected ?? through),
    leave: () => map.view.show({ line: null }),
  };
}
