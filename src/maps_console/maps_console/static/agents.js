// A running survey's nodes: each one's health in words, and each agent's latest reading and opinion.

import { h, keyed, probability, sentence, setText } from "./dom.js";
import { readingView } from "./reading.js";

const isWell = (node) => node.state === "ready" || node.state === "starting";
const healthText = (node) =>
  node.state === "ready" ? "✓ Working" : sentence(node.text.replace(/^(is|has) /, "It $1 "));

/** The line of a node that has no sensor. */
export function nodeLine(name, node) {
  const label = h("b", `${name[0].toUpperCase()}${name.slice(1)}: `);
  return h(isWell(node) ? "p" : "p.problem", label, healthText(node));
}

export function agentCard({ name, sensor }) {
  const reading = h("div");
  const health = h("p.health");
  const opinion = h("p");
  const remark = h("p.soft");
  const meter = h("progress", { max: 1, "aria-label": `Probability of a mine, by ${name}` });
  const words = h("div", h("h3", name, " ", h("small", sensor)), health, opinion, meter, remark);
  const element = h("article.agent.beside", { "aria-label": `Agent ${name}` }, reading, words);

  function update(node, latest, contact) {
    // An agent that is silent or faulty has no present reading, whatever it last sent.
    const report = (contact === "ended" || node?.state === "ready") && latest;
    const unwell = Boolean(node) && !isWell(node);
    setText(
      health,
      node
        ? `${unwell ? "⚠ " : ""}${healthText(node)}`
        : contact === "ended"
          ? "Its last reading"
          : "Health unknown",
    );
    element.classList.toggle("unwell", unwell);
    setText(
      opinion,
      !report ? "" : report.probability == null ? "No opinion" : `Mine: ${probability(report.probability)}`,
    );
    Object.assign(meter, { value: report?.probability ?? 0, hidden: report?.probability == null });
    setText(remark, report?.remark ? sentence(report.remark) : "");
    keyed(reading, report || null, () => readingView(name, report?.reading ?? {}));
  }
  return { name, element, update };
}
