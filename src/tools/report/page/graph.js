// The control-flow graph of the selected function, in layers. An edge that skips layers runs down
// a track on the right, and a loop's back edge up one on the left, so that none crosses a block.

const NODE = {
  width: 78,
  height: 30,
  across: 88,
  down: 54,
  track: 9
};
const MOST_NODES = 400;

/** The blocks of the function that holds `block`; of a huge one, those nearby. */
function blocksAround(blocks, block) {
  const start = Math.floor(block.number / MOST_NODES) * MOST_NODES;
  let first = block.number;
  let end = first + 1;
  while (first > 0 && !blocks[first].function) --first;
  while (end < blocks.length && !blocks[end].function) ++end;
  const isPart = end - first > MOST_NODES;
  if (isPart) [first, end] = [Math.max(first, start), Math.min(end, start + MOST_NODES)];
  return {shown: blocks.slice(first, end), isPart};
}

/** Puts each node one layer below the lowest that leads to it, back edges aside. */
function assignLayers(nodes) {
  const finished = [];
  const seen = new Set();
  const visit = node => {
    if (seen.has(node)) return;
    seen.add(node);
    node.next.forEach(visit);
    node.rank = finished.push(node);
  };
  nodes.forEach(visit);
  for (const node of finished.reverse()) {
    for (const next of node.next.filter(each => each.rank < node.rank)) {
      next.layer = Math.max(next.layer, node.layer + 1);
    }
  }
}

/** Edges to one block share a track. Short ones get the inner tracks. Gives the number used. */
function assignTracks(edges) {
  const spans = [...groupBy(edges, edge => edge.to).values()].map(group => {
    const layers = group.flatMap(({from, to}) => [from.layer + 1, to.layer]);
    return {group, top: Math.min(...layers), bottom: Math.max(...layers)};
  });
  const tracks = [];
  for (const span of spans.sort((a, b) => (a.bottom - a.top) - (b.bottom - b.top))) {
    const overlaps = other => other.top <= span.bottom && span.top <= other.bottom;
    let track = tracks.findIndex(taken => !taken.some(overlaps));
    if (track < 0) track = tracks.push([]) - 1;
    tracks[track].push(span);
    for (const edge of span.group) edge.track = track;
  }
  return tracks.length;
}

function layOut(blocks) {
  const nodes = blocks.map(block => ({block, layer: 0}));
  for (const node of nodes) {
    node.next = node.block.successors.map(each => nodes[each - blocks[0].number]).filter(Boolean);
  }
  assignLayers(nodes);
  const edges = nodes.flatMap(from => from.next.map(to => ({from, to})));
  for (const edge of edges) {
    const drop = edge.to.layer - edge.from.layer;
    edge.side = drop === 1 ? 0 : drop > 1 ? 1 : -1;
  }
  const [left, right] = [-1, 1].map(
      side => (assignTracks(edges.filter(edge => edge.side === side)) + 1) * NODE.track);
  const layers = [...groupBy(nodes, node => node.layer).values()];
  const inner = largest(layers.map(layer => layer.length)) * NODE.across;
  for (const layer of layers) {
    layer.forEach((node, column) => {
      node.x = left + inner / 2 + (column - (layer.length - 1) / 2) * NODE.across;
      node.y = 18 + node.layer * NODE.down;
    });
  }
  for (const edge of edges) {
    edge.x = (edge.side > 0 ? left + inner : left) + edge.side * (edge.track + 0.5) * NODE.track;
  }
  return {nodes, edges, width: left + inner + right, height: 14 + layers.length * NODE.down};
}

function drawEdge({from, to, side, x}) {
  const [x0, y0] = [from.x + 22 * side, from.y + NODE.height];
  const [x1, y1] = [to.x + 22 * side, to.y];
  const turn = 5 * side;
  const path = side === 0 ?
      `M${x0} ${y0}C${x0} ${y0 + 14} ${x1} ${y1 - 20} ${x1} ${y1 - 5}` :
      `M${x0} ${y0}v2q0 5 ${turn} 5H${x - turn}q${turn} 0 ${turn} ${turn}V${y1 - 12 - turn}` +
          `q0 ${turn} ${- turn} ${turn}H${x1 + turn}q${- turn} 0 ${- turn} 5v2`;
  return svg(
      'g', {class: classes({edge: true, back: side < 0})}, svg('path', {d: path}),
      svg('path', {class: 'tip', d: `M${x1} ${y1}l-3 -6h6z`}));
}

function drawNode(view, {block, x, y}, most) {
  const {instructions} = block;
  const kinds = instructions.flatMap(each => each.notes.map(note => note.kind));
  const kind = ['waterfall', 'divergent', 'uniform'].find(each => kinds.includes(each));
  const attributes = {
    class: classes({node: true, selected: block === view.selected.block}),
    style: heatStyle(view.heatOf(instructions), most),
    transform: `translate(${x} ${y})`,
    onclick: () => view.select(view.hottest(instructions)),
  };
  const {width, height} = NODE;
  const line = instructions.find(each => each.line)?.line;
  const size = counted(instructions.length, 'instruction');
  return svg(
      'g', attributes, svg('title', {}, size, kind && `, with a ${kind} branch`),
      svg('rect', {x: -width / 2, width, height, rx: 6}),
      svg('text', {y: 13, class: 'name'}, `B${block.number}`),
      svg('text', {y: 24}, line ? `line ${line}` : size.replace(/uctions?/, '.')),
      kind && svg('circle', {class: kind, cx: width / 2 - 9, cy: 9, r: 3.5}));
}

function graphPanel(view) {
  const {blocks} = view.kernel;
  if (!blocks.length) return card('graph', 'Control flow', caption('Not known for this code.'));
  const frame = html('div', {class: 'scroll'});
  const legend = caption();
  view.watch(() => {
    const {shown, isPart} = blocksAround(blocks, view.selected.block);
    const {nodes, edges, width, height} = layOut(shown);
    const most = largest(blocks.map(block => view.heatOf(block.instructions)));
    const {scrollTop, scrollLeft} = frame;
    refill(
        frame,
        svg('svg', {width, height}, edges.map(drawEdge),
            nodes.map(node => drawNode(view, node, most))));
    const {x, y} = nodes.find(node => node.block === view.selected.block);
    const follow = (at, from, size) => at < from || at > from + size - 40 ? at - size / 2 : from;
    frame.scrollTo(
        follow(x, scrollLeft, frame.clientWidth), follow(y, scrollTop, frame.clientHeight));
    const kinds =
        ['uniform', 'divergent', 'waterfall'].filter(each => view.kernel.noted(each).length);
    refill(
        legend, kinds.map(kind => html('span', {class: `key ${kind}`}, kind)),
        isPart && `B${shown[0].number} to B${shown.at(-1).number} only`);
  });
  return card('graph', 'Control flow', frame, legend);
}
