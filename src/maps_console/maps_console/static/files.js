// Downloads: the report, the tables, and the exports for a GIS.

import { download } from "./api.js";
import { button, field, fill, h, numberInput, problem, showing } from "./dom.js";

const EXPORTS = { GeoJSON: "export.geojson", GeoTIFF: "export.tif", KML: "export.kml" };

export function filesPanel(page) {
  const { run } = page;
  const outcome = h("div");
  const tables = h("div.row");
  const report = h("div");
  const place = {
    latitude: numberInput({ min: -90, max: 90, required: true }),
    longitude: numberInput({ min: -180, max: 180, required: true }),
    bearing: numberInput({ min: -360, max: 360, value: 0, required: true }),
  };
  const save = (file, more = {}) =>
    showing(outcome, "Preparing the file…", async () =>
      h("p.done", { role: "status" }, `Downloaded ${await download({ run: run.name, file, ...more })}.`),
    );

  function exportAs(file) {
    if (run.place.known) return save(file);
    if (!Object.values(place).every((input) => input.reportValidity())) return;
    save(file, Object.fromEntries(Object.entries(place).map(([name, input]) => [name, input.value])));
  }

  function enter() {
    const { digs, version, report_outdated } = page.records;
    const names = [
      "map.csv",
      run.judged ? "detections.csv" : "anomalies.csv",
      "summary.json",
      version && "truth.csv",
      digs.length > 0 && "digs.csv",
    ];
    fill(
      tables,
      names.filter(Boolean).map((name) => button(name, () => save(name))),
    );
    fill(
      report,
      report_outdated && h("p.notice", "The known mines have changed since it was written."),
      h(
        "div.row",
        button("Download the report", () => save("report.html"), "button.primary"),
        report_outdated && button("Write it again", () => page.rewrite(outcome)),
      ),
    );
  }

  const element = h(
    "div",
    h("h2", "Report"),
    report,
    h("h2", "Tables"),
    tables,
    h("h2", "For a GIS"),
    run.place.problem && problem(run.place.problem),
    !run.place.known && [
      h(
        "p.soft",
        "The run's place on Earth is unknown. Give its corner (0, 0) in WGS 84, " +
          "and the bearing of +y from true north. To store them, use ",
        h("code", "maps place"),
        ".",
      ),
      h(
        "div.row",
        field("Latitude (°)", place.latitude),
        field("Longitude (°)", place.longitude),
        field("Bearing (°)", place.bearing),
      ),
    ],
    h(
      "div.row",
      Object.entries(EXPORTS).map(([name, file]) => button(name, () => exportAs(file))),
    ),
    outcome,
  );
  return { element, enter };
}
