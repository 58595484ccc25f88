// Elements and line charts. Strings always become text nodes, so users' text cannot become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const byId = (id) => document.getElementById(id);

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const signed = (value) => (Math.round(value) > 0 ? "+" : "") + String(Math.round(value)).replace("-", "−");

// About `count` round numbers between the two limits, for the labels of an axis.
function ticks(low, high, count) {
  const rough = Math.max(1, (high - low) / count);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => unit * factor >= rough);
  const values = [];
  for (let value = Math.ceil(low / step) * step; value <= high; value += step) values.push(value);
  return values;
}

// Axes from 0 to `right` and from `bottom` to `top`. `squash` bends the vertical scale, and `name` labels it.
function chart({ width, height, right, bottom, top, levels, title, squash = (value) => value, name = signed }) {
  const margin = { left: 50, right: 14, top: 10, bottom: 38 };
  const plotWidth = width - margin.left - margin.right;
  const x = (value) => margin.left + (value / right) * plotWidth;
  const share = (value) => (squash(top) - squash(clamp(value, bottom, top))) / (squash(top) - squash(bottom));
  const y = (value) => margin.top + share(value) * (height - margin.top - margin.bottom);
  const label = (left, base, anchor, text) =>
    svg("text", { class: "label", x: left, y: base, "text-anchor": anchor }, text);

  const element = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title });
  for (const level of levels) {
    element.append(
      svg("line", { class: level === 0 ? "axis" : "grid", x1: x(0), x2: x(right), y1: y(level), y2: y(level) }),
      label(x(0) - 6, y(level) + 4, "end", name(level)),
    );
  }
  for (const value of ticks(0, right, 8)) element.append(label(x(value), y(bottom) + 17, "middle", value));
  element.append(label(x(right / 2), height - 4, "middle", title));

  const points = (pairs) => pairs.map(([across, up]) => `${x(across).toFixed(1)},${y(up).toFixed(1)}`).join(" ");
  const draw = (tag, attributes) => element.append(svg(tag, attributes));
  return {
    element,
    band: (pairs) => draw("polygon", { class: "band side-0", points: points(pairs) }),
    // The first point comes twice so that a lone one shows as a dot.
    line: (side, pairs) =>
      draw("polyline", { class: `series side-${side}`, points: points(pairs.slice(0, 1).concat(pairs)) }),
    dot: (kind, across, up) => draw("circle", { class: `dot ${kind}`, cx: x(across), cy: y(up), r: 5 }),
    cursor: (value) => draw("line", { class: "cursor", x1: x(value), x2: x(value), y1: y(top), y2: y(bottom) }),
    valueAt(event) {
      const box = element.getBoundingClientRect();
      return ((((event.clientX - box.left) / box.width) * width - margin.left) / plotWidth) * right;
    },
  };
}
