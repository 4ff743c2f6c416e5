// Reads the frames, whose layout is that of lua/squishy/output/format/page.lua.
const $ = (id) => document.getElementById(id);
const movie = JSON.parse($("movie").textContent);
const sources = [...document.querySelectorAll("script.frame")];

function decode(at) {
  const [about, packed] = sources[at].textContent.split("\n");
  const frame = JSON.parse(about), text = atob(packed);
  const bytes = new Uint8Array(text.length), data = new DataView(bytes.buffer);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  let place = 0;
  const double = new DataView(new ArrayBuffer(8));
  const color = () => bytes[place++] | (bytes[place++] << 8) | (bytes[place++] << 16);

  // The upper five bytes of a double. It is infinite where there is no value.
  function real() {
    double.setUint8(3, bytes[place]);
    double.setUint32(4, data.getUint32((place += 5) - 4, true), true);
    return double.getFloat64(0, true);
  }

  function varint() {
    let bits = 0;
    for (let shift = 0, byte = 128; byte >= 128; shift += 7) bits |= ((byte = bytes[place++]) & 127) << shift;
    return (bits >> 1) ^ -(bits & 1);
  }

  function readCell() {
    const tag = data.getUint32(place + 4, true) - 1;
    const cell = {
      id: data.getUint32(place, true),
      tag: frame.tags[tag],
      tagColor: frame.tag_colors[tag] ?? frame.untagged,
    };
    place += 8;
    cell.rgb = color();
    cell.points = new Array(2 * (data.getUint16(place, true) & 0x7fff));
    cell.open = data.getInt16((place += 2) - 2, true) < 0;
    const center = [(cell.x = real()), (cell.y = real())], last = [0, 0], step = [0, 0];
    cell.unwrapped = [real(), real()];
    const unit = real();
    cell.thickness = real();
    cell.value = real(); // that chose the colour
    cell.numbers = Object.fromEntries(movie.quantities.map((name) => [name, real()]));
    for (let i = 0; i < cell.points.length; i++) cell.points[i] = center[i & 1] + unit * (last[i & 1] += step[i & 1] += varint());
    cell.reach = 2048 * unit + cell.thickness;
    return cell;
  }

  frame.cells = Array.from({ length: frame.count }, readCell);
  frame.strokes = Array.from({ length: frame.stroke_count }, () => ({
    rgb: color(),
    value: real(),
    thickness: real(),
    points: [0, 1, 0, 1].map((axis) => real() + movie.view[axis]),
  }));
  return frame;
}

function lastFrame() {
  try {
    return decode(sources.length - 1);
  } catch {
    sources.pop(); // the run was killed while it wrote this frame
    return decode(sources.length - 1);
  }
}

// Scales only ever widen, so those of the last frame hold every frame.
const { ranges, widest, background: lastBackground } = lastFrame();
const finished = sources.at(-1).nextElementSibling?.className === "finished";
let index = 0, frame = decode(0);
