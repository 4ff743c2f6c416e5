// Draws a frame, and names the cell at the pointer. Places are from the corner of the movie's view.
const canvas = $("scene"), pen = canvas.getContext("2d");
const size = [movie.view[2] - movie.view[0], movie.view[3] - movie.view[1]];
const wholeView = () => ({ x: size[0] / 2, y: size[1] / 2, zoom: 1 });
let camera = wholeView(), scale, pointer = null;

const toPixelX = (x) => canvas.width / 2 + scale * (x - camera.x);
const toPixelY = (y) => canvas.height / 2 - scale * (y - camera.y);

function toWorld({ clientX, clientY }) {
  const box = canvas.getBoundingClientRect(), ratio = canvas.width / box.width / scale;
  return [camera.x + (clientX - box.left - box.width / 2) * ratio, camera.y - (clientY - box.top - box.height / 2) * ratio];
}

function rescale() {
  scale = 0.97 * camera.zoom * Math.min(canvas.width / size[0], canvas.height / size[1]);
}

// Calls `visit` with the shift of each periodic image that comes within `reach` of the view.
function eachImage(x, y, reach, visit) {
  const [Lx, Ly, shear] = frame.box;
  const span = (axis, at, period) => movie.periodic[axis] ? [Math.ceil((-reach - at) / period), Math.floor((size[axis] + reach - at) / period)] : [0, 0];
  for (let [row, lastRow] = span(1, y, Ly); row <= lastRow; row++)
    for (let [column, last] = span(0, x + row * shear * Ly, Lx); column <= last; column++) visit(column * Lx + row * shear * Ly, row * Ly);
}

function trace(points, dx, dy, dots) {
  pen.beginPath();
  for (let i = 0; i < points.length; i += 2) {
    const x = toPixelX(points[i] + dx), y = toPixelY(points[i + 1] + dy);
    if (dots) pen.moveTo(x, y);
    pen.lineTo(x + (dots ? 0.01 : 0), y);
  }
}

function stroke(style, width) {
  pen.strokeStyle = style;
  pen.lineWidth = width;
  pen.stroke();
}

function fill(style) {
  pen.fillStyle = style;
  pen.fill("evenodd");
}

function drawCell(cell, rgb, dx, dy) {
  const x = toPixelX(cell.x + dx), y = toPixelY(cell.y + dy), reach = cell.reach * scale, skin = cell.thickness * scale;
  if (x < -reach || y < -reach || x > canvas.width + reach || y > canvas.height + reach) return;
  trace(cell.points, dx, dy, false);
  if (!cell.open) pen.closePath(), fill(css(rgb));
  if (skin < 3) return stroke(css(rgb, 0.55), cell.open ? 3 : 1); // a hairline is much quicker to draw
  if (movie.rough) trace(cell.points, dx, dy, true);
  stroke(css(rgb, 0.4), skin);
  stroke(css(rgb, 0.84), skin - 2);
}

function drawWall({ points, thickness, rgb, solid }) {
  const reach = points.reduce((most, value, i) => Math.max(most, Math.abs(value - points[i & 1])), 0) + thickness;
  eachImage(points[0] - movie.view[0], points[1] - movie.view[1], reach, (dx, dy) => {
    trace(points, dx - movie.view[0], dy - movie.view[1], false);
    if (solid) fill(css(rgb));
    stroke(css(rgb), Math.max(3, thickness * scale));
  });
}

// The pixels from `low` to `high` on the periodic axes, and the whole canvas on an open one.
function periodicRectangle(low, high) {
  const [left, right] = movie.periodic[0] ? [toPixelX(low[0]), toPixelX(high[0])] : [-9, canvas.width + 9];
  const [top, bottom] = movie.periodic[1] ? [toPixelY(high[1]), toPixelY(low[1])] : [-9, canvas.height + 9];
  pen.beginPath();
  pen.rect(left, top, right - left, bottom - top);
}

function drawBoxEdge() {
  const [x0, y0, x1, y1] = frame.bounds.map((value, i) => value - movie.view[i & 1]), line = Math.ceil(devicePixelRatio);
  periodicRectangle([x0, y0], [x1, y1]);
  stroke("#b8bdc4", line);
  pen.setLineDash([5 * line, 5 * line]);
  stroke("#30343a", line);
}

// A shade of 0 is left clear.
function drawBackground({ columns, rows, shades }) {
  const sheet = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
  const image = new ImageData(columns, rows), pixels = new DataView(image.data.buffer), bytes = atob(shades);
  for (let i = 0; i < bytes.length; i++)
    if (bytes.charCodeAt(i)) pixels.setUint32(4 * i, (movie.background_scale[bytes.charCodeAt(i) - 1] << 8) | 255);
  sheet.getContext("2d").putImageData(image, 0, 0);
  pen.drawImage(sheet, toPixelX(0), toPixelY(size[1]), scale * size[0], scale * size[1]);
}

function drawStreamlines(packed) {
  const bytes = atob(packed), [x0, y0, x1, y1] = frame.bounds;
  const part = (at) => (bytes.charCodeAt(at) + 256 * bytes.charCodeAt(at + 1) - 16384) / 32768;
  const left = x0 - movie.view[0], bottom = y0 - movie.view[1], across = x1 - x0, up = y1 - y0;
  eachImage(left + across / 2, bottom + up / 2, Math.max(across, up), (dx, dy) => {
    pen.beginPath();
    for (let at = 0; at < bytes.length; at += 4)
      pen[at % 8 ? "lineTo" : "moveTo"](toPixelX(left + dx + across * part(at)), toPixelY(bottom + dy + up * part(at + 2)));
    stroke("#6b5b50", 1);
  });
}

function draw() {
  const [colorOf, key] = coloring();
  rescale();
  pen.reset();
  pen.save();
  pen.lineJoin = pen.lineCap = "round";
  periodicRectangle([0, 0], size);
  pen.clip();
  if (frame.background) drawBackground(frame.background);
  if (frame.streamlines) drawStreamlines(frame.streamlines);
  for (const cell of frame.cells) eachImage(cell.x, cell.y, cell.reach, (dx, dy) => drawCell(cell, colorOf(cell), dx, dy));
  frame.strokes.forEach(drawWall);
  frame.walls.forEach(drawWall);
  pen.restore();
  drawBoxEdge();
  showKey(key, frame.background?.key);
  showTip();
}

function contains(points, x, y) {
  let inside = false;
  for (let i = 0, j = points.length - 2; i < points.length; j = i, i += 2)
    if (points[i + 1] > y !== points[j + 1] > y && x < points[i] + ((y - points[i + 1]) * (points[j] - points[i])) / (points[j + 1] - points[i + 1])) inside = !inside;
  return inside;
}

function cellAt(place) {
  if (place.some((value, axis) => movie.periodic[axis] && (value < 0 || value > size[axis]))) return;
  const [x, y] = place;
  let found;
  for (const cell of frame.cells)
    eachImage(cell.x, cell.y, cell.reach, (dx, dy) => {
      if (Math.abs(x - dx - cell.x) < cell.reach && !cell.open && contains(cell.points, x - dx, y - dy)) found = cell;
    });
  return found;
}

function describe(cell) {
  const lines = [`cell ${cell.id}`, `at ${cell.unwrapped.map((value) => brief(value, 6)).join(", ")}`];
  if (cell.tag !== undefined) lines.push(`tag ${cell.tag}`);
  if (isFinite(cell.value) && ![...movie.quantities, "id"].includes(movie.colored_by))
    lines.push(`${frame.key.title ? `colour (${frame.key.title})` : "colour"} ${brief(cell.value)}`);
  return [...lines, ...movie.quantities.map((name) => `${name} ${brief(cell.numbers[name])}`)].join("\n");
}

function showTip() {
  const tip = $("tip"), cell = pointer && cellAt(toWorld(pointer));
  tip.hidden = !cell;
  if (!cell) return;
  tip.textContent = describe(cell);
  const beside = (at, length, room) => `${Math.max(0, at + 14 + length <= room ? at + 14 : at - 14 - length)}px`;
  tip.style.left = beside(pointer.clientX, tip.offsetWidth, innerWidth);
  tip.style.top = beside(pointer.clientY, tip.offsetHeight, canvas.getBoundingClientRect().bottom);
}
