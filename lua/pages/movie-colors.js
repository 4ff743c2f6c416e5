// The colour of each cell, and the key to it.
const css = (rgb, shade = 1) => `rgb(${(rgb >> 16) * shade} ${((rgb >> 8) & 255) * shade} ${(rgb & 255) * shade})`;

function brief(number, digits = 4) {
  const rounded = Number(number.toPrecision(digits));
  return rounded !== 0 && (Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e7) ? rounded.toExponential() : String(rounded);
}

// Values that differ only by the round-off of their single precision get one colour.
function rangeOf(name) {
  const [low, high] = ranges[name] ?? [0, 0], size = Math.max(Math.abs(low), Math.abs(high));
  if (high - low > 1e-6 * size) return { low, high };
  return size > 0 ? { low: low - size / 10, high: high + size / 10 } : { low: 0, high: 1 };
}

function coloring() {
  const by = $("color").value;
  if (by === "as recorded") return [(cell) => cell.rgb, frame.key];
  if (by === "tag") {
    const entries = frame.tags.map((label, i) => ({ label, rgb: frame.tag_colors[i] }));
    if (frame.untagged !== undefined) entries.push({ label: "no tag", rgb: frame.untagged });
    return [(cell) => cell.tagColor, { entries }];
  }
  const { low, high } = rangeOf(by), top = movie.scale.length - 1;
  return [(cell) => movie.scale[Math.max(0, Math.min(top, Math.round((top * (cell.numbers[by] - low)) / (high - low))))], { low, high }];
}

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function swatch(background, className = "") {
  const made = Object.assign(element("i"), { className });
  made.style.background = background;
  return made;
}

// An end beyond which there are values is marked.
function colorBar({ title, low, high, below, above }, colors = movie.scale) {
  const digits = Math.min(15, 3 + Math.max(1, Math.round(Math.log10(Math.abs(high) / (high - low)))));
  const bar = swatch(`linear-gradient(to right, ${colors.map((rgb) => css(rgb))})`, "bar");
  const ends = element("span", (below ? "≤ " : "") + brief(low, digits), bar, (above ? "≥ " : "") + brief(high, digits));
  return title ? [element("span", title), ends] : [ends];
}

let shownKey;
function showKey(key, backgroundKey) {
  const text = JSON.stringify([key, backgroundKey]), parts = document.createDocumentFragment();
  if (text === shownKey) return; // a long legend stays where it was scrolled to
  shownKey = text;
  if (key?.entries) for (const { label, rgb } of key.entries) parts.append(element("span", swatch(css(rgb)), label));
  else if (key) parts.append(...colorBar(key));
  if (backgroundKey) parts.append(...colorBar(backgroundKey, movie.background_scale));
  $("key").replaceChildren(parts);
}
