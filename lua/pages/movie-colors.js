// The colour of each cell, and the key to it.
const css = (rgb, shade = 1) => `rgb(${(rgb >> 16) * shade} ${((rgb >> 8) & 255) * shade} ${(rgb & 255) * shade})`;

function brief(number, digits = 4) {
  const rounded = Number(number.toPrecision(digits));
  return rounded !== 0 && (Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e7) ? rounded.toExponential() : String(rounded);
}

// Values that differ only by round-off get one colour.
function rangeOf(name) {
  const [low, high] = ranges[name] ?? [0, 0], size = Math.max(Math.abs(low), Math.abs(high));
  if (high - low > 1e-6 * size) return { low, high };
  return size > 0 ? { low: low - size / 10, high: high + size / 10 } : { low: 0, high: 1 };
}

const pick = (colors, { low, high }, value) =>
  colors[Math.max(0, Math.min(colors.length - 1, Math.round((colors.length - 1) * ((value - low) / (high - low)))))];

// The key, the colour of a cell, and that of a stroke. A stroke with a value is a piece of an outline, and has
// a colour only while its property is shown.
function coloring() {
  const by = $("color").value, recorded = by === "as recorded";
  const entries = frame.tags.map((label, i) => ({ label, rgb: frame.tag_colors[i] }));
  if (frame.untagged !== undefined) entries.push({ label: "no tag", rgb: frame.untagged });
  const key = recorded ? widest ?? frame.key : by === "tag" ? { entries } : { title: by, ...rangeOf(by) };
  const scaled = (value, otherwise) => (isFinite(value) ? pick(movie.scale, key, value) : otherwise);
  return {
    key,
    ofCell: (cell) => (recorded ? scaled(cell.value, cell.rgb) : by === "tag" ? cell.tagColor : scaled(cell.numbers[by], movie.no_value)),
    ofStroke: ({ value, rgb }) => (!isFinite(value) ? rgb : recorded || by === movie.colored_by ? scaled(value) : undefined),
  };
}

// A frame's shades are steps of the scale that it was recorded on. Shade 0 is left clear.
async function paintBackground({ columns, rows, shades, key }) {
  const packed = new Blob([Uint8Array.from(atob(shades), (char) => char.charCodeAt(0))]);
  const bytes = new Uint8Array(await new Response(packed.stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());
  const colors = movie.background_scale, step = (key.high - key.low) / (colors.length - 1);
  const rgba = [0, ...colors.map((_, i) => (pick(colors, lastBackground.key, key.low + i * step) << 8) | 255)];
  const image = new ImageData(columns, rows), pixels = new DataView(image.data.buffer);
  for (let i = 0; i < bytes.length; i++) pixels.setUint32(4 * i, rgba[bytes[i]]);
  const sheet = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
  sheet.getContext("2d").putImageData(image, 0, 0);
  return sheet;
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

// It is one element with its name, so that no line break parts them. An end beyond which there are values is marked.
function colorBar({ title, low, high, below, above }, colors = movie.scale) {
  const digits = Math.min(15, 3 + Math.max(1, Math.round(Math.log10(Math.abs(high) / (high - low)))));
  const bar = swatch(`linear-gradient(to right, ${colors.map((rgb) => css(rgb))})`, "bar");
  const ends = element("span", (below ? "≤ " : "") + brief(low, digits), bar, (above ? "≥ " : "") + brief(high, digits));
  return element("div", ...(title ? [element("span", title)] : []), ends);
}

let shownKey;
function showKey(key, backgroundKey) {
  const text = JSON.stringify([key, backgroundKey]), parts = document.createDocumentFragment();
  if (text === shownKey) return; // a long legend stays where it was scrolled to
  shownKey = text;
  if (key?.entries) for (const { label, rgb } of key.entries) parts.append(element("span", swatch(css(rgb)), label));
  else if (key) parts.append(colorBar(key));
  if (backgroundKey) parts.append(colorBar(backgroundKey, movie.background_scale));
  $("key").replaceChildren(parts);
}
