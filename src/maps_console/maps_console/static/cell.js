// One cell: its state, why it has that state, and what each sensor saw there.

import { get } from "./api.js";
import { h, placeText, probability, sentence, showing, tiles } from "./dom.js";
import { readingView } from "./reading.js";

const STATES = { hazard: "Hazard", no_detection: "No detection", unsurveyed: "Unsurveyed" };

export function cellPanel({ run, leaving }) {
  const facts = h(
    "div",
    h("p", "Tap a cell of the map. With a keyboard, move over the map with the arrow keys, and press Enter."),
  );
  const evidence = h("div");

  function pick({ row, column }) {
    const asked = { run: run.name, row, column };
    const loading = get("cell", asked);
    // On a phone the panel lies below the map, where the answer to a tap would be out of sight.
    showing(facts, "", async () => cellFacts(await loading)).then(() =>
      facts.scrollIntoView({ block: "nearest" }),
    );
    showing(evidence, "Reading its evidence…", async (isCurrent) => {
      const cell = await loading.catch(() => null);
      if (!cell || (!cell.looks && cell.basis !== "inferred")) return null;
      return evidenceView(await get("evidence", asked, () => isCurrent() && !leaving.aborted), cell);
    });
  }
  return { element: h("div", facts, evidence), pick };
}

export function cellFacts(cell) {
  const why = {
    unsurveyed: ["Why it is unsurveyed: ", sentence(cell.reason || "no look shows it to be clear")],
    hazard: ["Why it is a hazard: ", "Its score reaches the threshold, or it lies beside an alarm."],
    no_detection: [
      "What that means: ",
      "A mine inside the model's envelope would have been found here. The ground is not certified safe.",
    ],
  }[cell.state];
  return [
    h("h2", `${STATES[cell.state]} at ${placeText(cell)}`),
    tiles([
      ["Score", probability(cell.score)],
      ["Looks", cell.looks],
    ]),
    h(cell.state === "no_detection" ? "p" : "p.notice", h("b", why[0]), why[1]),
    cell.state === "hazard" && cell.reason && h("p.soft", `It cannot be cleared: ${cell.reason}.`),
  ];
}

function evidenceView(evidence, cell) {
  const spot = ([x, y]) => placeText({ x, y });
  const captions = evidence.plain ? ["here", "plain ground"] : ["here"];
  const card = ({ name, probability: own, odds_factor, remark, reading }) =>
    h(
      "article.agent",
      { "aria-label": `Evidence of ${name}` },
      h("h3", name),
      h(
        "p",
        own == null ? "No opinion" : `Mine: ${probability(own)}`,
        odds_factor != null &&
          ` · odds × ${odds_factor.toLocaleString("en", { maximumSignificantDigits: 2 })}`,
      ),
      own != null && h("progress", { max: 1, value: own, "aria-label": `Probability of a mine, by ${name}` }),
      readingView(name, reading, captions),
      h("p.soft", [reading.scale, remark].filter(Boolean).map(sentence).join(" ")),
    );
  return [
    h("h2.after", "Evidence"),
    h(
      "p.soft",
      !cell.looks &&
        `This cell was judged from the looks beside it. The nearest is at ${spot(evidence.spot)}. `,
      evidence.omega != null &&
        `The fused probability of a mine was ${probability(evidence.omega)}. ` +
          `Each agent's opinion multiplied its odds by the factor shown. `,
      evidence.plain && `Plain ground is at ${spot(evidence.plain)}, and is on the same scale.`,
    ),
    h("div.agents", evidence.agents.map(card)),
  ];
}
