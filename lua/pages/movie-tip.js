// Finds the cell at the pointer, follows the one that was tapped, and shows its numbers.
let pointer = null, markedId; // the mouse, while it hovers
const markedCell = () => frame.cells.find((cell) => cell.id === markedId);
const isShown = (place) => place.every((value, axis) => !ends[axis] || (value >= 0 && value <= size[axis]));

function contains(points, x, y) {
  let inside = false;
  for (let i = 0, j = points.length - 2; i < points.length; j = i, i += 2)
    if (points[i + 1] > y !== points[j + 1] > y && x < points[i] + ((y - points[i + 1]) * (points[j] - points[i])) / (points[j + 1] - points[i + 1])) inside = !inside;
  return inside;
}

function distanceToLine(points, x, y) {
  let least = Infinity;
  for (let i = 2; i < points.length; i += 2) {
    const ex = points[i] - points[i - 2], ey = points[i + 1] - points[i - 1], dx = x - points[i - 2], dy = y - points[i - 1];
    const along = Math.max(0, Math.min(1, (dx * ex + dy * ey) / (ex * ex + ey * ey) || 0));
    least = Math.min(least, Math.hypot(dx - along * ex, dy - along * ey));
  }
  return least;
}

// A fibre is thin, so the nearest one within a few pixels comes before the cell that the pointer is in.
function cellAt(event) {
  const [x, y] = toWorld(event);
  if (!isShown([x, y])) return;
  let around, fiber, nearest = ((event.pointerType === "touch" ? 12 : 4) * devicePixelRatio) / scale;
  const margin = nearest;
  for (const cell of frame.cells)
    eachImage(cell.x, cell.y, cell.reach, (dx, dy) => {
      if (Math.abs(x - dx - cell.x) > cell.reach + margin) return;
      const gap = cell.open ? distanceToLine(cell.points, x - dx, y - dy) - cell.thickness / 2 : Infinity;
      if (gap < nearest) (fiber = cell), (nearest = gap);
      if (!cell.open && contains(cell.points, x - dx, y - dy)) around = cell;
    });
  return fiber ?? around;
}

// The centre of the cell's image that is nearest to the camera, of those within the view if there are any.
function placeOf(cell) {
  const places = [];
  eachImage(cell.x, cell.y, cell.reach, (dx, dy) => places.push([cell.x + dx, cell.y + dy]));
  const away = ([x, y]) => Math.hypot(x - camera.x, y - camera.y);
  return places.sort((a, b) => isShown(b) - isShown(a) || away(a) - away(b))[0];
}

const isOnCanvas = ([x, y]) => 2 * scale * Math.abs(x - camera.x) < canvas.width && 2 * scale * Math.abs(y - camera.y) < canvas.height;

// A camera that has zoomed in goes after the marked cell when that leaves the canvas.
function followMarked() {
  const cell = markedCell(), place = cell && placeOf(cell);
  if (place && camera.zoom > 1 && isShown(place) && !isOnCanvas(place)) [camera.x, camera.y] = place;
}

function describe(cell) {
  const lines = [`${cell.open ? "fibre" : "cell"} ${cell.id}`, `at ${cell.unwrapped.map((value) => brief(value, 6)).join(", ")}`];
  if (cell.tag !== undefined) lines.push(`tag ${cell.tag}`);
  if (isFinite(cell.value) && ![...movie.quantities, "id"].includes(movie.colored_by))
    lines.push(`${widest.title ? `colour (${widest.title})` : "colour"} ${brief(cell.value)}`);
  for (const name of movie.quantities) if (isFinite(cell.numbers[name])) lines.push(`${name} ${brief(cell.numbers[name])}`);
  return lines.join("\n");
}

// Beside the mouse if that is on a cell, and else beside the marked cell.
function showTip() {
  const tip = $("tip"), box = canvas.getBoundingClientRect(), ratio = box.width / canvas.width;
  const hovered = pointer && cellAt(pointer), cell = hovered ?? markedCell(), place = cell && placeOf(cell);
  tip.hidden = !hovered && !(place && isShown(place) && isOnCanvas(place));
  if (tip.hidden) return;
  tip.textContent = describe(cell);
  const [x, y] = hovered ? [pointer.clientX, pointer.clientY] : [box.left + ratio * toPixelX(place[0]), box.top + ratio * toPixelY(place[1])];
  const gap = hovered ? 14 : Math.max(14, Math.min(0.7 * cell.reach * scale * ratio, 60));
  const beside = (at, length, room) => `${Math.max(0, at + gap + length <= room ? at + gap : at - gap - length)}px`;
  tip.style.left = beside(x, tip.offsetWidth, innerWidth);
  tip.style.top = beside(y, tip.offsetHeight, box.bottom);
}
