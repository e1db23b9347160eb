// Draws a sample of a nest's iterations, as written and as run.
"use strict";

const STEP = 30;
// Real tiles and teams would not fit a picture.
const TILE = 3;
const THREADS = 4;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/// The points' positions, moved so that the least is at 0.
function positionsOf(sketch, view) {
  const least = [0, 1].map((axis) => Math.min(...sketch.points.map((point) => point[view][axis])));
  return sketch.points.map((point) => point[view].map((value, axis) => value - least[axis]));
}

function extentOf(positions) {
  return [0, 1].map((axis) => Math.max(...positions.map((position) => position[axis])) + 1);
}

/// The piece of work that each point belongs to, and the thread that runs it.
function piecesOf(sketch) {
  const positions = positionsOf(sketch, "after");
  const extent = extentOf(positions);
  const isShared = (axis) => axis === 0 || (!sketch.isPipeline && sketch.sharedAxes > 1);
  const parts = isShared(1) ? 2 : THREADS;
  const size = [0, 1].map((axis) => {
    if (sketch.isPipeline) return TILE;
    if (isShared(axis)) return Math.ceil(extent[axis] / parts);
    return sketch.tile[axis] ? TILE : extent[axis];
  });
  return positions.map((position) => {
    const [row, column] = position.map((value, axis) => Math.floor(value / size[axis]));
    return { row, column, size, thread: (isShared(1) ? 2 * row + column : row) % THREADS };
  });
}

function drawTiles(sketch, pieces) {
  const distinct = new Map(pieces.map((piece) => [`${piece.row},${piece.column}`, piece]));
  return [...distinct.values()].flatMap(({ row, column, size, thread }) => {
    const [y, x] = [(row * size[0] - 0.5) * STEP, (column * size[1] - 0.5) * STEP];
    const tile = shape("rect", {
      x, y, width: size[1] * STEP, height: size[0] * STEP, class: `tile thread${thread}`,
    });
    const wave = shape("text", { x: x + 2, y: y + 11 }, row + column + 1);
    return sketch.isPipeline ? [tile, wave] : [tile];
  });
}

function drawArrows(sketch, centres) {
  const distinct = new Map(sketch.arrows.map((arrow) => [`${arrow.from},${arrow.to}`, arrow]));
  return [...distinct.values()].flatMap(({ from, to, isRelaxed }) => {
    const [[x1, y1], [x, y]] = [centres[from], centres[to]];
    const length = Math.hypot(x - x1, y - y1);
    if (length < STEP / 2) return [];
    const [x2, y2] = [x - (x - x1) * 6 / length, y - (y - y1) * 6 / length];
    return [shape("line", { x1, y1, x2, y2, class: isRelaxed ? "arrow relaxed" : "arrow" })];
  });
}

/// `view` is "before" or "after".
function drawSketch(sketch, view) {
  const positions = positionsOf(sketch, view);
  const pieces = piecesOf(sketch);
  const [height, width] = extentOf(positions).map((count) => (count + 2) * STEP);
  const centres = positions.map(([row, column], index) => {
    const shift = 6 * Math.min(sketch.points[index].statement, 2);
    return [column * STEP + shift, row * STEP + shift];
  });
  const [down, across] = view === "before" ? sketch.loops : sketch.axes;
  // A single loop reads best from left to right.
  const isLine = !across;
  const body = shape("g", isLine ? { transform: "matrix(0 1 1 0 0 0)" } : {},
    ...(view === "after" ? drawTiles(sketch, pieces) : []),
    ...drawArrows(sketch, centres),
    ...centres.map(([cx, cy], index) =>
      shape("circle", { cx, cy, r: 4, class: `thread${pieces[index].thread}` })));
  const head = shape("marker",
    { id: "head", viewBox: "0 0 6 6", refX: 5, refY: 3, markerWidth: 5, markerHeight: 5, orient: "auto" },
    shape("path", { d: "M0 0L6 3L0 6z" }));
  const label = isLine ? `${down} →` : `${down} ↓, ${across} →`;
  const box = isLine ? [height, width] : [width, height];
  return shape("svg",
    { viewBox: `${-STEP} ${-1.5 * STEP} ${box.join(" ")}`, role: "img", "aria-label": label },
    head, body, shape("text", { x: -STEP / 2, y: -0.8 * STEP }, label));
}
