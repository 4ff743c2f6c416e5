// The buttons, the keys, the mouse and fingers.
let playing = false;

function show(at) {
  index = $("seek").value = Math.max(0, Math.min(sources.length - 1, at));
  $("counter").textContent = `${index + 1} / ${sources.length}`;
  if (canvas.ariaBusy !== "true") catchUp();
}

// A background takes a moment to unpack. Frames that are asked for meanwhile are skipped, but for the last.
async function catchUp() {
  canvas.ariaBusy = "true";
  for (let drawn; drawn !== index; ) {
    const next = decode((drawn = index));
    if (next.background) next.sheet = await paintBackground(next.background);
    frame = next;
    $("caption").textContent = $("caption").title = frame.caption;
    followMarked();
    draw();
  }
  canvas.ariaBusy = "false";
}

// The clock picks the frame, so a slow machine skips frames and keeps the pace.
function play(on) {
  const run = (playing = on && { from: index, since: performance.now() });
  $("play").textContent = on ? "Pause" : "Play";
  requestAnimationFrame(function tick() {
    if (!run || playing !== run) return;
    const due = (run.from + Math.floor(((performance.now() - run.since) * movie.fps) / 1000)) % sources.length;
    if (due !== index) show(due);
    requestAnimationFrame(tick);
  });
}

function goTo(at) {
  play(false);
  show(at);
}

function mark(cell) {
  markedId = cell?.id;
  draw();
}

const actions = {
  play: () => play(!playing),
  back: () => goTo(index - 1),
  forward: () => goTo(index + 1),
  fit() {
    camera = wholeView();
    draw();
  },
};
for (const id in actions) $(id).onclick = actions[id];
canvas.ondblclick = actions.fit;
$("seek").oninput = () => goTo(Number($("seek").value));

// The list keeps the focus only for someone who came to it by the keyboard.
let listClicked = false;
$("color").onpointerdown = () => (listClicked = true);
$("color").onblur = () => (listClicked = false);
$("color").onchange = () => {
  if (listClicked) $("color").blur();
  draw();
};

const keys = { " ": actions.play, ArrowLeft: actions.back, ArrowRight: actions.forward, Home: () => goTo(0), End: () => goTo(Infinity), Escape: () => mark() };
onkeydown = (event) => {
  if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  document.activeElement.blur(); // or a button or the list may still act on the key
  keys[event.key]();
};

// Zooms, and brings the place that was at `from` on the screen to `to`.
function moveCamera(from, to, factor) {
  const held = toWorld(from);
  camera.zoom = Math.max(0.1, Math.min(1e4, camera.zoom * factor));
  rescale();
  const reached = toWorld(to);
  camera.x += held[0] - reached[0];
  camera.y += held[1] - reached[1];
  draw();
}

canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  moveCamera(event, event, Math.exp(-Math.max(-100, Math.min(100, event.deltaY)) / 400));
}, { passive: false });

const pressed = new Map(); // the latest event of each finger or button that is down
const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
const between = (a, b) => ({ clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2 });
const slip = (event) => (event.pointerType === "mouse" ? 6 : 16); // pixels by which a tap may move
let tap = null; // where a press began, until it has become a drag or a pinch

canvas.onpointerdown = (event) => {
  if (event.button !== 0) return;
  canvas.setPointerCapture(event.pointerId); // so that a drag goes on beyond the canvas
  pressed.set(event.pointerId, event);
  tap = pressed.size === 1 ? event : null;
};

canvas.onpointermove = (event) => {
  const before = pressed.get(event.pointerId), drags = before && !(tap && apart(tap, event) < slip(event));
  pointer = event.pointerType === "touch" || drags ? null : event;
  if (!drags) return showTip();
  const other = [...pressed.values()].find((press) => press !== before);
  pressed.set(event.pointerId, event);
  tap = null;
  if (other) moveCamera(between(before, other), between(event, other), (apart(event, other) + 1) / (apart(before, other) + 1));
  else moveCamera(before, event, 1);
};

canvas.onpointerup = canvas.onpointercancel = (event) => {
  if (pressed.delete(event.pointerId) && tap && event.type === "pointerup") mark(cellAt(tap));
  tap = null;
};

canvas.onpointerleave = () => {
  pointer = null;
  showTip();
};

function resize() {
  canvas.width = Math.max(1, canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.max(1, canvas.clientHeight * devicePixelRatio);
  draw();
}

document.title = movie.title;
$("unfinished").hidden = finished;
$("color").append(...["as recorded", "tag", ...movie.quantities].map((name) => new Option(name)));
$("seek").max = sources.length - 1;
$("counter").style.width = `${2 * String(sources.length).length + 2}ch`;
show(0);
resize();
new ResizeObserver(resize).observe(canvas);
