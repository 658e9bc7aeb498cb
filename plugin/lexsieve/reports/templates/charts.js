// The charts, by Plotly. Each engine or model has its own panel, so that none is crowded.
const COLOURS = ["#1f83c4", "#d55e00", "#009e73", "#cc79a7", "#c99000", "#56b4e9", "#8a6fd1", "#8c8c3a", "#a0674b"];
const GREY = "#8a939d";
const darkness = matchMedia("(prefers-color-scheme: dark)");

// Plotly reads a little HTML in its labels, and %{…} in its templates.
const plain = (text) => text.replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);
const colour = (place) => COLOURS[place % COLOURS.length];
const groupOf = (name) => name.slice(0, Math.max(0, name.lastIndexOf("/")));
const variantOf = (name) => name.slice(name.lastIndexOf("/") + 1);
const meanOf = (run) => run.means[measureNumber()];
const measureTitle = () => plain(measure().name) + (measure().direction < 0 ? " (lower is better)" : "");

function layout(x, y, others) {
  const style = getComputedStyle(document.body);
  const [ink, line] = [style.color, style.getPropertyValue("--line")];
  const axis = ({ title, ...rest }) => ({ title: { text: title }, gridcolor: line, zerolinecolor: GREY, automargin: true, fixedrange: true, ...rest });
  return {
    height: 340,
    margin: { t: 10, r: 20, b: 40, l: 50 },
    font: { color: ink, family: style.fontFamily },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    hovermode: "closest",
    hoverlabel: { bgcolor: style.backgroundColor, font: { color: ink } },
    dragmode: false,
    legend: { orientation: "h", y: 1, yanchor: "bottom" },
    xaxis: axis(x),
    yaxis: axis(y),
    ...others,
  };
}

// Panels side by side share the scale of the measure.
function measureAxis() {
  const means = [...runs.values()].map(meanOf);
  const [low, high] = [Math.min(...means), Math.max(...means)];
  const margin = 0.1 * (high - low || 1);
  return { title: measureTitle(), range: [low - margin, high + margin] };
}

function points(own, x, xText, others) {
  return {
    x: own.map(x),
    y: own.map(meanOf),
    text: own.map((run) => plain(run.group ? run.name.slice(run.group.length + 1) : run.name)),
    hovertemplate: `%{text}<br>${plain(measure().name)} %{y:.4f}<br>${xText}<extra></extra>`,
    cliponaxis: false,
    showlegend: false,
    ...others,
  };
}

// Put each label on the first side of its point where no earlier label or point is.
function labelSides(own, x) {
  const scaled = (values) => values.map((value) => (value - Math.min(...values)) / (Math.max(...values) - Math.min(...values) || 1));
  const [across, up] = [scaled([...own.map(x), 0]), scaled([...own.map(meanOf), ...measureAxis().range])];
  const sides = { "top center": [0, 0.06], "bottom center": [0, -0.06], "middle right": [0.08, 0], "middle left": [-0.08, 0] };
  const taken = own.map((_, place) => [across[place], up[place]]);
  return own.map((_, place) => {
    const spot = (side) => [across[place] + sides[side][0], up[place] + sides[side][1]];
    const crowd = (side) => taken.filter(([a, b], other) => other !== place && Math.abs(a - spot(side)[0]) < 0.1 && Math.abs(b - spot(side)[1]) < 0.05).length;
    const best = Object.keys(sides).reduce((a, b) => (crowd(b) < crowd(a) ? b : a));
    taken.push(spot(best));
    return best;
  });
}

function sizeChart(own) {
  const bytes = (run) => run.bytes;
  const trace = (some, others) => points(some, bytes, "%{x:,} bytes", others);
  const variants = own.filter((run) => !run.isControl).sort((a, b) => a.bytes - b.bytes);
  const beats = (a, b) => a.bytes <= b.bytes && (meanOf(a) - meanOf(b)) * measure().direction > 0;
  const frontier = variants.filter((run) => !variants.some((other) => beats(other, run)));
  const families = Map.groupBy(variants, (run) => run.variant?.match(/^(KEY|PRUNE|RAND)(\([\d.]+\))?$/)?.[1]);
  const curves = [...families].filter(([name, members]) => name && members.length > 1);
  const line = (name, style) => ({ name, mode: "lines", line: style, showlegend: true, hovertemplate: null, hoverinfo: "skip" });
  const traces = [
    trace(frontier, line("best for their size", { color: GREY, dash: "dash", width: 1 })),
    ...curves.map(([name, members], place) => trace(members, line(`${name} at each size`, { color: colour(place + 1), width: 1.5 }))),
    trace(own.filter((run) => run.isControl), { name: "controls", mode: "markers", marker: { color: GREY, symbol: "x", size: 6 }, showlegend: true }),
    trace(variants, { mode: "markers+text", textposition: labelSides(variants, bytes), marker: { color: colour(0), size: 9 } }),
  ];
  return [traces, layout({ title: "index size", tickformat: "~s", ticksuffix: "B", rangemode: "tozero" }, measureAxis())];
}

function latencyChart(own) {
  const variants = own.filter((run) => !run.isControl);
  const median = (run) => run.latency[0];
  const trace = points(variants, median, "%{x:.2f} ms, and %{customdata:.2f} ms at the 95th percentile", {
    mode: "markers+text",
    textposition: labelSides(variants, median),
    marker: { color: colour(0), size: 9 },
    customdata: variants.map((run) => run.latency[1]),
    error_x: { symmetric: false, array: variants.map((run) => run.latency[1] - median(run)), arrayminus: variants.map(() => 0), thickness: 1, color: GREY },
  });
  return [[trace], layout({ title: "milliseconds a query", rangemode: "tozero" }, measureAxis())];
}

function recallChart(own) {
  const traces = own.filter((run) => !run.isControl).map((run, place) => ({
    name: plain(variantOf(run.name)),
    x: data.recall,
    y: run.curve,
    line: { color: colour(place), width: 1.5, dash: place < COLOURS.length ? "solid" : "dot" },
    marker: { size: 4 },
    hovertemplate: `${plain(run.name)}<br>precision %{y:.4f} at recall %{x}<extra></extra>`,
  }));
  return [traces, layout({ title: "recall" }, { title: "interpolated precision", range: [0, 1.02] })];
}

function forestChart(changes) {
  const rowOf = (change) => plain(change.collection || variantOf(change.run));
  const rows = [...new Set(changes.map(rowOf))];
  const groups = [...Map.groupBy(changes, (change) => groupOf(change.run))];
  const traces = groups.map(([group, own], place) => {
    const intervals = own.map((change) => change.intervals[measureNumber()]);
    const offset = 0.7 * ((place + 0.5) / groups.length - 0.5);
    return {
      name: plain(group),
      mode: "markers",
      x: intervals.map(([mean]) => mean),
      y: own.map((change) => rows.indexOf(rowOf(change)) + offset),
      text: own.map((change) => plain(`${change.collection} ${change.run}`)),
      customdata: intervals,
      error_x: { symmetric: false, array: intervals.map(([mean, , high]) => high - mean), arrayminus: intervals.map(([mean, low]) => mean - low), thickness: 1.5, width: 0, color: colour(place) },
      marker: { color: colour(place), size: 7 },
      hovertemplate: "%{text}<br>%{x:+.4f}, from %{customdata[1]:+.4f} to %{customdata[2]:+.4f}<extra></extra>",
    };
  });
  const y = { tickvals: rows.map((_, place) => place), ticktext: rows, range: [rows.length - 0.5, -0.5], zeroline: false };
  const height = 110 + rows.length * (20 + 7 * groups.length);
  return [traces, layout({ title: `change in ${measureTitle()}`, rangemode: "tozero" }, y, { height, showlegend: groups.length > 1 })];
}

function chartKinds() {
  const all = [...runs.values()];
  const groups = [...Map.groupBy(all, (run) => run.group)];
  const panels = [...Map.groupBy(data.changes, (change) => (change.collection ? variantOf(change.run) : ""))];
  return [
    ["size", "Effectiveness against index size", "The further left a variant is, the smaller its index.", sizeChart, all.every((run) => run.bytes !== null) ? groups : []],
    ["forest", "Change from the baseline", "A line is the 95% interval of one change alone. Where several runs were tried, the tests are stricter.", forestChart, panels],
    ["latency", "Effectiveness against query time", "A point is the median time, and its line runs to the 95th percentile.", latencyChart, all.every((run) => run.latency) ? groups : []],
    ["recall", "Precision at each level of recall", "The share of the results that is relevant, by how many of the relevant documents have been found. Higher is better.", recallChart, data.judged ? groups : []],
  ].filter((kind) => kind.at(-1).length);
}

const drawings = [];
for (const [id, title, note, chart, panels] of chartKinds()) {
  const figures = panels.map(([name, own]) => {
    const plot = element("div", "plot");
    drawings.push(() => Plotly.react(plot, ...chart(own), { displayModeBar: false, responsive: true }));
    return element("figure", "", ...(name ? [element("figcaption", "", name)] : []), plot);
  });
  const section = element("section", panels.length > 1 ? "several" : "", element("h2", "", title), element("p", "note", note), element("div", "panels", ...figures));
  section.id = id;
  byId("charts").append(section);
}
const drawCharts = () => drawings.forEach((draw) => draw());
follows(["measure"], drawCharts);
darkness.onchange = drawCharts;
