// A bar for each survey, in the header of every page: what it is doing, and Stop.

import { post } from "./api.js";
import { button, fill, h, link, problem, setText, whole } from "./dom.js";
import { feed } from "./feed.js";

const WIRED = "the wired emergency-stop button";
const UNCONFIRMED = 1500; // ms after which a stop with no answer is reported
const SIGNS = {
  surveying: "▶",
  homing: "▶",
  paused: "❚❚",
  pausing: "❚❚",
  finished: "✓",
  stopped: "■",
  failed: "⚠",
};
const bars = new Map();

/** The survey's contact as far as this page can vouch for it. One that has ended stays so. */
export const contactOf = (survey) => (feed.fresh || survey.contact === "ended" ? survey.contact : "lost");
export const nameOf = (survey) => survey.name ?? `Survey ${survey.id}`;
export const send = (survey, command) => post("command", { survey, command, clock: feed.state.clock });

export function updateBars(place) {
  const surveys = feed.state?.surveys ?? [];
  for (const [id, bar] of bars) {
    if (!surveys.some((survey) => survey.id === id)) {
      bar.element.remove();
      bars.delete(id);
    }
  }
  for (const survey of surveys) {
    if (!bars.has(survey.id)) place.append(bars.set(survey.id, newBar(survey.id)).get(survey.id).element);
    bars.get(survey.id).update(survey);
  }
}

// Its elements are kept and not rebuilt, since a press that spans a rebuild would be lost.
function newBar(id) {
  const sign = h("span", { "aria-hidden": "true" });
  const state = h("span", { role: "status" });
  const detail = h("small");
  const outcome = h("div.outcome");
  const stop = button("Stop", pressed, "button.stop");
  const element = h(
    "section.bar",
    { "aria-label": "Survey's state" },
    h("a", { href: link("live", { survey: id }) }, h("strong", sign, state), detail),
    h("span.caution", h("b", "Stop is not an emergency stop. "), `In danger, press ${WIRED}.`),
    stop,
    outcome,
  );

  async function pressed() {
    const warn = (why) =>
      fill(outcome, problem(`Stop is not confirmed: ${why}. If the gantry moves, press ${WIRED}.`));
    const timer = setTimeout(warn, UNCONFIRMED, "no answer yet");
    await send(id, "stop").then(
      () => fill(outcome),
      (error) => warn(error.message.replace(/\.$/, "")),
    );
    clearTimeout(timer);
  }

  let before = null;
  function update(survey) {
    const contact = contactOf(survey);
    const headline = { joining: ["", "Joining the survey"], lost: ["⚠", "Lost the survey"] }[contact];
    const [mark, words] = headline ?? [SIGNS[survey.phase] ?? "", survey.phase_text];
    const counts = !headline && `${whole(survey.searched)} of ${whole(survey.cells)} cells`;
    const left = contact === "live" && survey.left && `about ${survey.left} left`;
    setText(sign, mark && `${mark} `);
    setText(state, words);
    setText(detail, [left, counts, nameOf(survey)].filter(Boolean).join(" · "));
    element.classList.toggle("lost", contact === "lost");
    stop.disabled = feed.fresh && (contact === "ended" || !survey.running);
    if (contact !== before && (contact === "ended" || contact === "joining")) fill(outcome);
    before = contact;
  }
  return { element, update };
}
