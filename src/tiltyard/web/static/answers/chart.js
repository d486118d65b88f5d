// A table along numbers as bars or curves. Series differ in their marks as well as their colors.

import { h, put, svg } from "../dom.js";

const HEIGHT = 220;
const MARGIN = { top: 10, right: 12, bottom: 38, left: 48 };
const LEAST_BAR = 5; // pixels: thinner bars are drawn as a curve
const MOST_MARKS = 60;
const UNSEEN = 0.002; // of the tallest value: a long chart leaves off ends lower than this
const MARKS = [
  "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
  "M-3-3h6v6h-6z",
  "M0-4.5 4 3h-8z",
  "M0-4.5 4.5 0 0 4.5-4.5 0z",
  "M0 4.5 4-3h-8z",
];

const valueOf = (cell) => (typeof cell?.value === "number" ? cell.value : null);
const extent = (values) =>
  values.reduce(([low, high], each) => [Math.min(low, each), Math.max(high, each)], [Infinity, -Infinity]);

function visibleRows({ rows, brief, chart }) {
  if (!brief) return rows;
  const heights = rows.map((row) => Math.max(...chart.columns.map((x) => valueOf(row[x]) ?? 0)));
  const least = UNSEEN * extent(heights)[1];
  return rows.slice(
    heights.findIndex((each) => each >= least),
    heights.findLastIndex((each) => each >= least) + 1,
  );
}

function seriesOf(table, isPinned) {
  const rows = visibleRows(table);
  return table.chart.columns.map((x, at) => ({
    name: table.columns[x] + (isPinned ? " (pinned)" : ""),
    isPinned,
    kind: `series-${at % 8}${isPinned ? " earlier" : ""}`,
    mark: MARKS[at % MARKS.length],
    points: new Map(rows.filter((row) => valueOf(row[x]) !== null).map((row) => [row[0].value, row[x]])),
  }));
}

/** Round numbers that cover a range in about so many steps. */
function ticks(low, high, count, least = 0) {
  const rough = Math.max((high - low || 1) / count, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((each) => each * power >= rough * 0.999);
  const first = Math.floor(low / step);
  const last = Math.max(first + 1, Math.ceil(high / step - 1e-9));
  return Array.from({ length: last - first + 1 }, (_, at) => (first + at) * step);
}

function layOut(series, width) {
  const xs = [...new Set(series.flatMap((each) => [...each.points.keys()]))].sort(
    (one, other) => one - other,
  );
  const cells = series.flatMap((each) => [...each.points.values()]);
  const gap = xs.length > 1 ? extent(xs.slice(1).map((each, at) => each - xs[at]))[0] : 1;
  const levels = ticks(...extent([0, ...cells.map(valueOf)]), 4);
  const [left, right] = [xs[0] - gap / 2, xs.at(-1) + gap / 2];
  const across = width - MARGIN.left - MARGIN.right;
  const down = HEIGHT - MARGIN.top - MARGIN.bottom;
  return {
    xs,
    levels,
    stops: ticks(
      left,
      right,
      across / 36 / Math.max(1, String(xs.at(-1)).length / 2),
      xs.every(Number.isInteger) ? gap : 0,
    ).filter((each) => each >= left && each <= right),
    slot: (across * gap) / (right - left),
    isChance: cells.some((cell) => cell.is_chance),
    x: (value) => MARGIN.left + (across * (value - left)) / (right - left),
    y: (value) => MARGIN.top + (down * (levels.at(-1) - value)) / (levels.at(-1) - levels[0]),
  };
}

function axes({ levels, stops, isChance, x, y }, width, title) {
  const label = (value, style) => value.toLocaleString("en", { style, maximumSignificantDigits: 6 });
  return [
    levels.map((level) => [
      svg("line", { class: "rule", x1: MARGIN.left, x2: width - MARGIN.right, y1: y(level), y2: y(level) }),
      svg(
        "text",
        { x: MARGIN.left - 6, y: y(level) + 4, "text-anchor": "end" },
        label(level, isChance ? "percent" : "decimal"),
      ),
    ]),
    stops.map((stop) =>
      svg("text", { x: x(stop), y: HEIGHT - MARGIN.bottom + 16, "text-anchor": "middle" }, label(stop)),
    ),
    svg("text", { x: (MARGIN.left + width) / 2, y: HEIGHT - 4, "text-anchor": "middle" }, title),
  ];
}

function bars({ points, kind }, at, count, { slot, x, y }) {
  const width = Math.min(0.84 * slot, 48 * count) / count;
  const drawn = [...points].map(([value, cell]) => {
    const [top, bottom] = extent([y(0), y(cell.value)]);
    return svg("rect", {
      x: x(value) + width * (at - count / 2),
      width,
      y: top,
      height: bottom - top,
      rx: 1.5,
    });
  });
  return svg("g", { class: kind }, drawn);
}

function curve({ points, kind, mark }, { x, y }) {
  const places = [...points].map(([value, cell]) => `${x(value).toFixed(1)} ${y(cell.value).toFixed(1)}`);
  const marks =
    places.length <= MOST_MARKS &&
    places.map((place) => svg("path", { d: mark, transform: `translate(${place})` }));
  return svg("g", { class: kind }, svg("polyline", { points: places.join(" ") }), marks);
}

const key = ({ kind, mark }) =>
  svg("svg", { class: kind, viewBox: "-6 -6 12 12", width: 12, height: 12 }, svg("path", { d: mark }));

function plot(table, series, width) {
  const scale = layOut(series, width);
  const { length } = table.chart.columns;
  const isBars = table.chart.kind === "bars" && length <= 2 && scale.slot / length >= LEAST_BAR;
  const drawn = series.map((each, at) =>
    isBars && !each.isPinned ? bars(each, at, length, scale) : curve(each, scale),
  );
  const guide = svg("line", { class: "guide", y1: MARGIN.top, y2: HEIGHT - MARGIN.bottom });
  const readout = h("div", { class: "readout" });
  const onpointermove = ({ offsetX }) => {
    const distance = (value) => Math.abs(scale.x(value) - offsetX);
    const nearest = scale.xs.reduce((best, each) => (distance(each) < distance(best) ? each : best));
    const at = scale.x(nearest);
    for (const end of ["x1", "x2"]) guide.setAttribute(end, at);
    const lines = series.map((each) =>
      h("p", {}, key(each), ` ${each.name}: `, h("b", {}, each.points.get(nearest)?.text ?? "–")),
    );
    put(readout, h("b", {}, `${table.columns[0]} ${nearest}`), lines);
    Object.assign(
      readout.style,
      at < width / 2 ? { left: `${at + 12}px`, right: "" } : { left: "", right: `${width - at + 12}px` },
    );
  };
  const label = `${table.chart.measure} by ${table.columns[0]}. Its figures follow.`;
  return [
    svg(
      "svg",
      { width, height: HEIGHT, role: "img", "aria-label": label, onpointermove },
      axes(scale, width, table.columns[0]),
      drawn,
      guide,
    ),
    readout,
  ];
}

/** `pinned` is an earlier table, to draw over this one. */
export function drawChart(table, pinned) {
  const series = [...seriesOf(table, false), ...(pinned?.chart ? seriesOf(pinned, true) : [])];
  if (!series.some((each) => each.points.size)) return null;
  const area = h("div", { class: "plot", style: { height: `${HEIGHT}px` } });
  new ResizeObserver(() => area.clientWidth && put(area, plot(table, series, area.clientWidth))).observe(
    area,
  );
  const legend = series.length > 1 && [
    table.chart.across && h("span", {}, `${table.chart.across}:`),
    series.map((each) => h("span", {}, key(each), ` ${each.name}`)),
  ];
  return h(
    "div",
    { class: "chart" },
    h("div", { class: "legend note" }, legend || table.chart.measure),
    area,
  );
}
