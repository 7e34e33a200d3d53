// Draws the points that report/plot.py computed. It never averages: each swept key is the axis,
// makes lines or panels, or is held at one value. Names from the runs go in as text nodes only.
"use strict";
const data = JSON.parse(document.getElementById("plot-data").textContent);
const LINES = "lines", PANELS = "panels", ONLY = "only ";
const SHAPES = [
  "M-4,0a4,4 0 1,0 8,0a4,4 0 1,0 -8,0", "M-3.5,-3.5h7v7h-7z", "M0,-5l4.5,8h-9z",
  "M0,-5l5,5l-5,5l-5,-5z", "M0,5l4.5,-8h-9z",
];
const LETTER = 7; // the width of one in pixels, roughly

function add(parent, tag, attributes = {}, text = "") {
  const space = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const child = parent.appendChild(document.createElementNS(space, tag));
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.append(text);
  return child;
}

function emptied(id) {
  const element = document.getElementById(id);
  element.replaceChildren();
  return element;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
  }
  return groups;
}

// What the reader has chosen.

const choice = { metric: data.metrics[0]?.name };

function chooseAxis(name, kept = {}) {
  choice.axis = data.keys.find((key) => key.name === name);
  choice.scale = kept.scale ?? choice.axis.scales[0];
  const others = data.keys.filter((key) => key !== choice.axis);
  const free = others.filter((key) => key.only === null && key.name !== "dataset");
  const ofMethod = free.filter((key) => key.name.startsWith("method"));
  const lines = ofMethod.length ? ofMethod : free.slice(0, 1);
  const roleOf = (key) => (key.only !== null ? ONLY + key.only : lines.includes(key) ? LINES : PANELS);
  choice.roles = new Map(others.map((key) => [key, new Map(kept.roles).get(key.name) ?? roleOf(key)]));
  showChoices();
}

// `options` are pairs of a value and its label.
function addMenu(parent, label, name, options, chosen, choose) {
  const menu = add(add(parent, "label", {}, label), "select", { name, autocomplete: "off" }); // or Back would set it, and not the plot
  for (const [value, text = value] of options) add(menu, "option", { value }, text);
  menu.value = chosen;
  menu.onchange = () => {
    choose(menu.value);
    draw();
  };
}

function showChoices() {
  const roles = emptied("roles"), scales = choice.axis.scales.map((scale) => [scale]);
  if (scales.length) addMenu(roles, "Scale", "scale", scales, choice.scale, (s) => (choice.scale = s));
  for (const [key, role] of choice.roles) {
    const options = [[LINES, "a colour each"], [PANELS, "a panel each"], ...key.values.map((v) => [ONLY + v])];
    addMenu(roles, key.name, key.name, options, role, (chosen) => choice.roles.set(key, chosen));
  }
}

// The drawing.

const keysAs = (role) => [...choice.roles].filter((pair) => pair[1] === role).map(([key]) => key.name);
const spell = (point, name) => (["method", "dataset"].includes(name) ? "" : `${name}=`) + point.values[name];
const nameOf = (point, names) => names.map((name) => spell(point, name)).join(", ");
const seeTruth = (points) => points.every((point) => point.seesTrueLabels);
const rounded = (number) => String(Number(number.toPrecision(4)));

function draw() {
  const roles = [...choice.roles].map(([key, role]) => [key.name, role]);
  history.replaceState({ ...choice, axis: choice.axis.name, roles }, ""); // for Back and a reload
  const metric = data.metrics.find((each) => each.name === choice.metric);
  const held = [...choice.roles].filter(([, role]) => role.startsWith(ONLY));
  const wanted = data.points
    .map((point, i) => ({ ...point, mean: metric.mean[i], std: metric.std[i], n: metric.n[i] }))
    .filter((point) => held.every(([key, role]) => ONLY + point.values[key.name] === role));
  const points = wanted.filter((point) => point.mean !== null);
  const looks = drawLegend(groupBy(points, (point) => nameOf(point, keysAs(LINES))));
  const panels = groupBy(points, (point) => nameOf(point, keysAs(PANELS)));
  // Panels share their vertical scale, unless they show different data sets.
  const scaleOf = (point) => (keysAs(PANELS).includes("dataset") ? point.values.dataset : "");
  const sharing = groupBy(points, scaleOf), box = emptied("panels");
  const across = Math.max(1, Math.min(panels.size, Math.floor(box.clientWidth / 320)));
  const width = Math.min(640, Math.floor((box.clientWidth + 16) / across) - 17);
  for (const [title, own] of panels) {
    drawPanel(box, title, own, looks, verticalTicks(sharing.get(scaleOf(own[0])), metric), metric, width);
  }
  const absent = wanted.length - points.length;
  emptied("about-plot").append([
    points.length ? "Each point is a mean over seeds, and its bar one standard deviation." : "No setting to show.",
    held.length && `Only ${held.map(([key, role]) => `${key.name}=${role.slice(ONLY.length)}`).join(", ")}.`,
    points.some((point) => point.problems) && "A hollow point has runs with a warning or no result.",
    points.some((point) => point.seesTrueLabels) && "* sees true labels.",
    absent && `Settings with no value of this metric: ${absent}.`,
  ].filter(Boolean).join(" "));
}

function drawLegend(series) {
  const legend = emptied("legend"), looks = new Map(), { named, spare } = data.colours;
  for (const [name, points] of series) {
    const colour = Object.hasOwn(named, name) ? named[name] : spare[looks.size % spare.length];
    const look = { colour, shape: SHAPES[looks.size % SHAPES.length], starred: name && seeTruth(points) };
    looks.set(name, look);
    if (!name) continue;
    const entry = add(legend, "span"), sample = add(entry, "svg", { width: 12, height: 12, viewBox: "-6 -6 12 12" });
    add(sample, "path", { d: look.shape, fill: colour, stroke: colour });
    entry.append(name + (look.starred ? "*" : ""));
  }
  return looks;
}

// Round numbers that span the points and their bars.
function verticalTicks(points, metric) {
  let low = Math.min(...points.map((point) => point.mean - point.std));
  let high = Math.max(...points.map((point) => point.mean + point.std));
  if (high - low < 1e-6 * Math.abs(high) || low === high) {
    const room = Math.abs(high) / 20 || 1;
    [low, high] = [low - room, high + room];
  }
  if (metric.label.endsWith("(%)")) [low, high] = [Math.max(low, 0), Math.min(high, 100)];
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = power * [1, 2, 5, 10].find((times) => (times * power * 5.001) >= high - low);
  const first = Math.floor(low / step), count = Math.ceil(high / step) - first + 1;
  return Array.from({ length: count }, (_, i) => Number(((first + i) * step).toPrecision(10)));
}

// Where each of the axis's values lies, from 0 to 1.
function horizontalPlaces() {
  const { values, scales } = choice.axis;
  if (!scales.length || values.length === 1) return values.map((_, i) => (i + 0.5) / values.length);
  const at = values.map({ linear: Number, log: Math.log }[choice.scale] ?? ((_, i) => i));
  return at.map((x) => 0.06 + (0.88 * (x - at[0])) / (at.at(-1) - at[0]));
}

function drawPanel(box, title, points, looks, ticks, metric, room) {
  const { name, values, scales } = choice.axis, isNumeric = scales.length > 0;
  const series = groupBy(points, (point) => nameOf(point, keysAs(LINES)));
  const labels = values.map((value) => (value.length > 32 ? `${value.slice(0, 12)}…${value.slice(-19)}` : value));
  const longest = LETTER * Math.max(...labels.map((label) => label.length));
  const left = 28 + LETTER * Math.max(...ticks.map((tick) => String(tick).length)), top = 12, bottom = 222;
  const span = Math.max(room - left - 8, isNumeric ? 0 : values.length * Math.max(18, 4 * series.size));
  const upright = !isNumeric && longest > span / values.length - 4;
  const width = left + span + 8, height = bottom + 30 + (upright ? longest : 12);
  const places = horizontalPlaces().map((place) => left + span * place);
  const y = (value) => bottom - (bottom - top) * Math.min(1, Math.max(0, (value - ticks[0]) / (ticks.at(-1) - ticks[0])));

  const panel = add(box, "figure", { style: `width: ${width}px` }), starred = title && seeTruth(points);
  if (title) add(panel, "figcaption", {}, title + (starred ? "*" : ""));
  const svg = add(add(panel, "div", { class: "scroll" }), "svg", {
    width, height, viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${metric.label} against ${name}`,
  });
  const write = (text, x, y, anchor, turned) =>
    add(svg, "text", { "text-anchor": anchor, dy: "0.35em", transform: `translate(${x},${y}) rotate(${turned ? -90 : 0})` }, text);
  for (const tick of ticks) {
    add(svg, "path", { d: `M${left},${y(tick)}h${span}`, stroke: tick === ticks[0] ? "#5d6670" : "#e3e6ea" });
    write(tick, left - 5, y(tick), "end");
  }
  write(metric.label, 8, (top + bottom) / 2, "middle", true);
  write(name + (choice.scale === "log" ? " (log scale)" : choice.scale === "even steps" ? " (not to scale)" : ""), left + span / 2, height - 9, "middle");
  let taken = -Infinity; // a label that would touch the one before is left out
  labels.forEach((label, i) => {
    const half = upright ? 6 : (LETTER * label.length) / 2 + 2;
    add(svg, "path", { d: `M${places[i]},${bottom}v4`, stroke: "#5d6670" });
    if (places[i] - half < taken) return;
    taken = places[i] + half;
    if (upright) write(label, places[i], bottom + 7, "end", true);
    else write(label, Math.min(places[i], width - half), bottom + 14, "middle");
  });

  // Series stand a little apart, so that equal means do not hide each other.
  const apart = isNumeric ? Math.min(3, 14 / series.size) : Math.min(12, (0.7 * span) / values.length / series.size);
  [...series].forEach(([seriesName, own], index) => {
    const look = looks.get(seriesName), shift = apart * (index - (series.size - 1) / 2);
    const x = (point) => places[values.indexOf(point.values[name])] + shift;
    const group = add(svg, "g", { stroke: look.colour, fill: "none" });
    own.sort((a, b) => x(a) - x(b));
    if (isNumeric) add(group, "polyline", { points: own.map((p) => `${x(p)},${y(p.mean)}`).join(" "), "stroke-width": 1.6 });
    for (const point of own) {
      add(group, "path", { d: `M${x(point)},${y(point.mean - point.std)}V${y(point.mean + point.std)}`, opacity: 0.6 });
      drawPoint(group, point, look, x(point), y(point.mean));
      if (point.seesTrueLabels && !starred && !look.starred) write("*", x(point) + 5, y(point.mean) - 5, "start");
    }
  });
}

function drawPoint(group, point, look, x, y) {
  const mark = add(group, "path", {
    class: "point", d: look.shape, transform: `translate(${x},${y})`, fill: point.problems ? "#fff" : look.colour,
    "data-setting": JSON.stringify(point.values), "data-mean": point.mean,
  });
  const spread = point.std === null ? "" : ` ± ${rounded(point.std)}`;
  const lines = [nameOf(point, data.keys.map((key) => key.name)), `${rounded(point.mean)}${spread}, n = ${point.n}`, point.problems];
  add(mark, "title", {}, lines.join("\n").trim());
}

if (data.metrics.length) {
  const free = data.keys.filter((key) => key.only === null), axes = emptied("axes");
  const isKept = data.metrics.some((m) => m.name === history.state?.metric), kept = isKept ? history.state : {};
  choice.metric = kept.metric ?? choice.metric;
  const first = data.keys.find((key) => key.name === kept.axis) ?? free.find((key) => key.name === "noise.rate") ?? free.find((key) => key.scales.length) ?? data.keys.at(-1);
  addMenu(axes, "Metric", "metric", data.metrics.map((m) => [m.name, m.label]), choice.metric, (name) => (choice.metric = name));
  addMenu(axes, "Against", "against", data.keys.map((key) => [key.name]), first.name, chooseAxis);
  chooseAxis(first.name, kept);
  draw();
  addEventListener("resize", draw);
} else {
  emptied("about-plot").append("No run has finished, so there is nothing to plot.");
}
