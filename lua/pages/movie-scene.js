// Draws a frame. Places are from the corner of the movie's view.
const canvas = $("scene"), pen = canvas.getContext("2d");
const size = [movie.view[2] - movie.view[0], movie.view[3] - movie.view[1]];
const wholeView = () => ({ x: size[0] / 2, y: size[1] / 2, zoom: 1 });
let camera = wholeView(), scale;
const ends = movie.periodic.map((periodic) => periodic || movie.cut); // whether the picture ends with the view, on each axis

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

function drawMark(cell, dx, dy) {
  const skin = Math.max(cell.thickness * scale, 2 * devicePixelRatio);
  trace(cell.points, dx, dy, false);
  if (!cell.open) pen.closePath();
  stroke("white", skin + 4 * devicePixelRatio);
  stroke("#e6007e", skin + devicePixelRatio);
}

function drawWall({ points, thickness, solid }, rgb) {
  if (rgb === undefined) return;
  const reach = points.reduce((most, value, i) => Math.max(most, Math.abs(value - points[i & 1])), 0) + thickness;
  eachImage(points[0] - movie.view[0], points[1] - movie.view[1], reach, (dx, dy) => {
    trace(points, dx - movie.view[0], dy - movie.view[1], false);
    if (solid) fill(css(rgb));
    stroke(css(rgb), Math.max(3, thickness * scale));
  });
}

// The pixels from `low` to `high` on the given axes, and the whole canvas on the others.
function rectangle(low, high, axes, margin = 0) {
  const [left, right] = axes[0] ? [toPixelX(low[0]), toPixelX(high[0])] : [-9, canvas.width + 9];
  const [top, bottom] = axes[1] ? [toPixelY(high[1]), toPixelY(low[1])] : [-9, canvas.height + 9];
  pen.beginPath();
  pen.rect(left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin);
}

function boxRectangle(axes) {
  const [x0, y0, x1, y1] = frame.bounds.map((value, i) => value - movie.view[i & 1]);
  rectangle([x0, y0], [x1, y1], axes);
}

function drawBoxEdge() {
  const line = Math.ceil(devicePixelRatio);
  rectangle([0, 0], size, [movie.cut, movie.cut], line);
  pen.clip();
  boxRectangle(movie.periodic);
  stroke("#b8bdc4", line);
  pen.setLineDash([5 * line, 5 * line]);
  stroke("#30343a", line);
}

function drawBackground(sheet) {
  pen.save();
  boxRectangle(movie.periodic.map((periodic) => !periodic));
  pen.clip();
  pen.drawImage(sheet, toPixelX(0), toPixelY(size[1]), scale * size[0], scale * size[1]);
  pen.restore();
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
  const { key, ofCell, ofStroke } = coloring(), marked = markedCell();
  rescale();
  pen.reset();
  pen.save();
  pen.lineJoin = pen.lineCap = "round";
  rectangle([0, 0], size, ends);
  pen.clip();
  if (frame.sheet) drawBackground(frame.sheet);
  if (frame.streamlines) drawStreamlines(frame.streamlines);
  for (const cell of frame.cells) eachImage(cell.x, cell.y, cell.reach, (dx, dy) => drawCell(cell, ofCell(cell), dx, dy));
  for (const piece of frame.strokes) drawWall(piece, ofStroke(piece));
  for (const wall of frame.walls) drawWall(wall, wall.rgb);
  if (marked) eachImage(marked.x, marked.y, marked.reach, (dx, dy) => drawMark(marked, dx, dy));
  pen.restore();
  drawBoxEdge();
  showKey(key, lastBackground?.key);
  showTip();
}
