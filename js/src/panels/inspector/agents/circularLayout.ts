// Positions agent nodes on an ellipse, so that an edge between two nodes does not cross the others.

export const NODE_SIZE = { width: 132, height: 44 };
const MARGIN = 12;
/** The gap in pixels between an arrow and its nodes, and its offset from the centre line. */
const CLEARANCE = 6;
const ARROWHEAD_LENGTH = 8;

export interface Point {
  x: number;
  y: number;
}

export function computeCircularLayout(nodeCount: number): {
  width: number;
  height: number;
  centres: Point[];
} {
  const scale = Math.max(nodeCount / 4, 1);
  const [radiusX, radiusY] = [(nodeCount === 2 ? 105 : 122) * scale, 92 * scale];
  const startAngle = nodeCount === 2 ? Math.PI : -Math.PI / 2;
  const angles = Array.from(
    { length: nodeCount },
    (_, index) => startAngle - (2 * Math.PI * index) / nodeCount,
  );
  const xs = angles.map((angle) => radiusX * Math.cos(angle));
  const ys = angles.map((angle) => radiusY * Math.sin(angle));
  const left = Math.min(...xs) - NODE_SIZE.width / 2 - MARGIN;
  const top = Math.min(...ys) - NODE_SIZE.height / 2 - MARGIN;
  return {
    width: Math.max(...xs) + NODE_SIZE.width / 2 + MARGIN - left,
    height: Math.max(...ys) + NODE_SIZE.height / 2 + MARGIN - top,
    centres: xs.map((x, index) => ({ x: x - left, y: (ys[index] as number) - top })),
  };
}

/** SVG paths for an arrow from the edge of one node to the edge of another. */
export function createArrowPaths(from: Point, to: Point): { linePath: string; headPath: string } {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const [dx, dy] = [(to.x - from.x) / length, (to.y - from.y) / length];
  const shift = { x: CLEARANCE * dy, y: -CLEARANCE * dx };
  const formatPoint = (distance: number, normalOffset = 0) =>
    `${from.x + shift.x + distance * dx + normalOffset * dy} ${from.y + shift.y + distance * dy - normalOffset * dx}`;
  // The distance from a node's centre to the arrow, for the source (1) or the target (-1).
  const getInset = (direction: number) =>
    CLEARANCE +
    Math.min(
      (NODE_SIZE.width / 2 - direction * Math.sign(dx) * shift.x) / Math.abs(dx),
      (NODE_SIZE.height / 2 - direction * Math.sign(dy) * shift.y) / Math.abs(dy),
    );
  const lineEnd = length - getInset(-1) - ARROWHEAD_LENGTH;
  return {
    linePath: `M${formatPoint(getInset(1))}L${formatPoint(lineEnd)}`,
    headPath: `M${formatPoint(lineEnd + ARROWHEAD_LENGTH)}L${formatPoint(lineEnd, ARROWHEAD_LENGTH / 2)}L${formatPoint(lineEnd, -ARROWHEAD_LENGTH / 2)}Z`,
  };
}
