// Has Vega draw the chart that the server described, and adds the page's own: pins, themes and a readout.

import { classes, h, put, svg } from "../dom.js";
import { seriesColor } from "./table.js";

const HEIGHT = 220;
const PINNED = { strokeDash: [4, 4], strokeWidth: 1.5 };
// The page allows no eval, inline styles or markup, so Vega interprets its expressions and adds no controls.
const EMBEDDING = { ast: true, renderer: "svg", actions: false, defaultStyle: false, tooltip: false };
window.trustedTypes?.createPolicy("default", { createHTML: (markup) => (markup === "" ? "" : null) });

const vega = import("../vega.js");

/** The description at this width, in the theme's colors, with any pinned one as dashed curves over it. */
function fitted(drawing, pinned, width) {
  const layers = [drawing, pinned && { ...pinned, layer: [{ mark: { type: "line", ...PINNED } }] }];
  const layer = layers.filter(Boolean).map(({ data, encoding, layer }) => {
    const { domain } = encoding.color.scale;
    const color = { ...encoding.color, scale: { domain, range: domain.map((_, at) => seriesColor(at)) } };
    return { data, encoding: { ...encoding, color }, layer };
  });
  const config = { ...drawing.config, font: "system-ui", aria: false };
  const resolve = { scale: { color: "independent" } };
  return { layer, resolve, config, width, height: HEIGHT, autosize: "fit", padding: 2, background: null };
}

function seriesOf({ data, encoding, usermeta }, suffix = "") {
  return encoding.color.scale.domain.map((name, at) => ({
    name: name + suffix,
    points: data.values.filter((point) => point.place === at),
    key: () =>
      svg(
        "svg",
        {
          class: classes("key", suffix && "earlier"),
          style: { color: seriesColor(at) },
          viewBox: "-1.6 -1.6 3.2 3.2",
          width: 12,
          height: 12,
        },
        svg("path", { d: usermeta.shapes[at % usermeta.shapes.length] }),
      ),
  }));
}

/** Shows every series' figure at the place nearest to the pointer. */
function readOut(view, series, title, { currentTarget: area, clientX }) {
  const pixels = (point) => view.scale("x")(point.x) + view.origin()[0] + view.padding().left;
  const pointer = clientX - area.getBoundingClientRect().left;
  const distance = (point) => Math.abs(pixels(point) - pointer);
  const points = series.flatMap((each) => each.points);
  const nearest = points.reduce((best, each) => (distance(each) < distance(best) ? each : best));
  const lines = series.map(({ name, points, key }) =>
    h("p", {}, key(), ` ${name}: `, h("b", {}, points.find(({ x }) => x === nearest.x)?.text ?? "–")),
  );
  area.style.setProperty("--at", `${(100 * pixels(nearest)) / area.clientWidth}%`);
  put(area.lastChild, h("b", {}, `${title} ${nearest.label}`), lines);
}

/** `pinned` is an earlier table, to draw over this one. */
export function drawChart({ drawing, chart, columns }, pinned) {
  const series = [...seriesOf(drawing), ...(pinned?.drawing ? seriesOf(pinned.drawing, " (pinned)") : [])];
  const picture = h("div", {
    role: "img",
    "aria-label": `${chart.measure} by ${columns[0]}. Its figures follow.`,
  });
  const area = h(
    "div",
    { class: "plot", style: { height: `${HEIGHT}px` } },
    picture,
    h("div", { class: "readout" }),
  );
  new ResizeObserver(async () => {
    await vega;
    if (!area.clientWidth) return;
    const { view } = await window.vegaEmbed(
      picture,
      fitted(drawing, pinned?.drawing, area.clientWidth),
      EMBEDDING,
    );
    picture.querySelector("svg").ariaHidden = true; // its label and its table speak for it
    view.finalize(); // it needs no listeners, which would keep it alive
    area.onpointermove = (event) => readOut(view, series, columns[0], event);
  }).observe(area);
  const legend = series.length > 1 && [
    chart.across && h("span", {}, `${chart.across}:`),
    series.map(({ name, key }) => h("span", {}, key(), ` ${name}`)),
  ];
  return h("div", { class: "chart" }, h("div", { class: "legend note" }, legend), area);
}
