// One wave at one instruction: its lane mask, and the banks or sectors that its lanes touch.

const PICTURE = {
  width: 660,
  left: 44,
  span: 610,
  lanes: 4,
  targets: 76,
  stack: 84
};
const BANKS = 32;
const SECTOR_BYTES = 32;

function lanesIn(mask, lanes) {
  return range(lanes).filter(lane => BigInt(mask) >> BigInt(lane) & 1n);
}

/** A row of equal cells across the picture. */
class Strip {
  constructor(count, y, height) {
    Object.assign(this, {count, y, height, step: PICTURE.span / Math.max(count, 8)});
  }

  centre(index) {
    return PICTURE.left + (index + 0.5) * this.step;
  }

  /** The part of a cell from `from` to `to`, as shares of its width. */
  box(index, attributes, from = 0, to = 1) {
    const width = this.step - Math.min(2, this.step / 5);
    const x = this.centre(index) + (from - 0.5) * width;
    return svg(
        'rect', {x, y: this.y, width: (to - from) * width, height: this.height, ...attributes});
  }

  name(text) {
    return svg('text', {class: 'end', x: PICTURE.left - 6, y: this.y + this.height / 2 + 3}, text);
  }

  number(index, style = '') {
    const place = {x: this.centre(index), y: this.y + this.height / 2 + 3};
    return svg('text', {class: `tiny ${style}`, ...place}, index);
  }
}

function drawLanes(strip, styleOf, describe) {
  return [
    strip.name('lanes'),
    range(strip.count)
        .map(
            lane =>
                svg('g', {}, svg('title', {}, `lane ${lane}: ${describe(lane)}`),
                    strip.box(lane, {class: `lane ${styleOf(lane)}`, rx: 2}),
                    (strip.count <= 32 || lane % 4 === 0) && strip.number(lane, styleOf(lane))))
  ];
}

function wire(from, lane, to, index, style) {
  const [x0, y0, x1, y1] = [from.centre(lane), from.y + from.height, to.centre(index), to.y];
  const middle = (y0 + y1) / 2;
  const d = `M${x0} ${y0}C${x0} ${middle} ${x1} ${middle} ${x1} ${y1}`;
  return svg('path', {class: `wire ${style}`, d});
}

/** The pieces of `size` bytes that a lane's access covers. */
function piecesOf(sample, lane, size) {
  const first = Math.floor(sample.offsets[lane] / size);
  const last = Math.floor((sample.offsets[lane] + sample.bytes_per_lane - 1) / size);
  return range(last - first + 1).map(step => first + step);
}

/** A bank serves one word in each pass, so the tallest stack of words is the cost. */
function drawBanks(sample, strip, active) {
  const wordsByBank = lanes =>
      groupBy(new Set(lanes.flatMap(lane => piecesOf(sample, lane, 4))), word => word % BANKS);
  const passesOf = lanes => largest([...wordsByBank(lanes).values()].map(words => words.length));
  const groups = [...groupBy(active, lane => Math.floor(lane / sample.lanes_per_group)).values()];
  const group = groups.reduce((worst, each) => passesOf(each) > passesOf(worst) ? each : worst, []);
  const stacks = wordsByBank(group);
  const passes = passesOf(group);
  const styleOf = bank => stacks.get(bank)?.length > 1 ? 'bad' : stacks.has(bank) ? 'good' : 'idle';
  const banks = new Strip(BANKS, PICTURE.targets, 17);
  const step = Math.min(12, PICTURE.stack / passes);
  const top = banks.y + banks.height + 3;
  const picture = [
    group.map(
        lane => piecesOf(sample, lane, 4)
                    .map(word => wire(strip, lane, banks, word % BANKS, styleOf(word % BANKS)))),
    banks.name('banks'),
    range(BANKS).map(
        bank =>
            [banks.box(bank, {class: `bank ${styleOf(bank)}`, rx: 2}),
             banks.number(bank, styleOf(bank)),
  ]),
    new Strip(BANKS, top, 12).name('passes'),
    [...stacks].map(
        ([bank, words]) => words.map(
            (word, pass) =>
                svg('g', {}, svg('title', {}, `bytes ${4 * word} to ${4 * word + 3}`),
                    new Strip(BANKS, top + pass * step, step * 0.75)
                        .box(bank, {class: `word ${styleOf(bank)}`})))),
  ];
  const who = groups.length > 1 ? `Lanes ${group[0]} to ${group.at(-1)}` : 'The lanes';
  const verdict = passes > 1 ? `a ${passes}-way bank conflict` : 'no conflict';
  const words =
      `${who} use ${stacks.size} of ${BANKS} banks in ${counted(passes, 'pass', 'passes')}`;
  return {picture, words: `${words}: ${verdict}.`, height: top + Math.max(passes * step, 12) + 2};
}

function drawSectors(sample, strip, active) {
  const bytes = new Set(active.flatMap(lane => piecesOf(sample, lane, 1)));
  const bySector = groupBy(bytes, byte => Math.floor(byte / SECTOR_BYTES));
  const sorted = [...bySector.keys()].sort((a, b) => a - b);
  const sectors = new Strip(sorted.length, PICTURE.targets, 26);
  const styleOf = sector => bySector.get(sector).length < SECTOR_BYTES ? 'bad' : 'good';
  const drawSector = (sector, index) => {
    const start = sector * SECTOR_BYTES;
    const share = byte => (byte - start) / SECTOR_BYTES;
    const fresh = bySector.get(sector).filter(byte => byte === start || !bytes.has(byte - 1));
    const runs = fresh.map(first => {
      let end = first + 1;
      while (end < start + SECTOR_BYTES && bytes.has(end)) ++end;
      return sectors.box(index, {class: `word ${styleOf(sector)}`}, share(first), share(end));
    });
    const title = `at offset ${whole(start)}: ${bySector.get(sector).length} bytes used`;
    return svg('g', {}, svg('title', {}, title), sectors.box(index, {class: 'sector'}), runs);
  };
  const picture = [
    active.map(
        lane =>
            piecesOf(sample, lane, SECTOR_BYTES)
                .map(
                    sector => wire(strip, lane, sectors, sorted.indexOf(sector), styleOf(sector)))),
    sectors.name('sectors'),
    sorted.map(drawSector),
  ];
  const fetched = sorted.length * SECTOR_BYTES;
  const words = `The lanes touch ${counted(sorted.length, 'sector')}, and use ` +
      `${whole(bytes.size)} of those ${whole(fetched)} bytes (${percent(bytes.size / fetched)}).`;
  return {picture, words, height: sectors.y + sectors.height + 4};
}

function drawAccess(sample, strip, active) {
  const drawn = (sample.kind === 'shared' ? drawBanks : drawSectors)(sample, strip, active);
  const describe = lane => active.includes(lane) ? `offset ${whole(sample.offsets[lane])}` : 'idle';
  drawn.picture.push(drawLanes(strip, lane => active.includes(lane) ? 'active' : 'idle', describe));
  return drawn;
}

function drawBranch(sample, strip, active, isRdna3) {
  const taken = lanesIn(sample.taken_mask, strip.count);
  const [yes, no] = isRdna3 ? ['stay on', 'wait'] : ['jump', 'go on'];
  const sides =
      [[yes, 'good', lane => taken.includes(lane)], [no, 'bad', lane => !taken.includes(lane)]];
  const rows = sides.map(([name, style, holds], row) => {
    const side = new Strip(strip.count, 40 + 26 * row, 17);
    const styleOf = lane => active.includes(lane) && holds(lane) ? style : 'idle';
    return [
      side.name(name), range(strip.count).map(lane => side.box(lane, {class: styleOf(lane), rx: 2}))
    ];
  });
  const state = lane => active.includes(lane) ? 'active' : 'idle';
  const first = active.filter(lane => taken.includes(lane)).length;
  const words =
      `Of ${active.length} active lanes, ${first} ${yes} and ${active.length - first} ${no}.`;
  return {picture: [drawLanes(strip, state, state), rows], words, height: 90};
}

function drawSample(kernel, sample) {
  const strip = new Strip(kernel.lanes, PICTURE.lanes, 17);
  const active = lanesIn(sample.active_mask, kernel.lanes);
  const isBranch = sample.kind === 'branch';
  const {picture, words, height} =
      (isBranch ? drawBranch : drawAccess)(sample, strip, active, kernel.isRdna3);
  const which = isBranch ? 'first divergent' : 'costliest';
  return [
    svg('svg', {class: 'picture', viewBox: `0 0 ${PICTURE.width} ${height}`}, picture),
    caption(
        html('b', {}, words),
        ` This is its ${which} run, by ${kernel.wave} ${sample.wave} of block ${
            whole(sample.block_index)}.`),
  ];
}

function lanesPanel(view) {
  const {kernel} = view;
  const sampled = kernel.instructions.filter(each => each.sample);
  if (!sampled.length) return card('lanes', 'Lanes', caption('No access or divergent branch ran.'));
  const names = sampled.map(each => `${kernel.placeOf(each)}  ${each.text}`);
  const choice = chooser('access', names, 0, index => view.select(sampled[index]));
  const frame = html('div', {class: 'frame'});
  let shown = view.hottest(sampled);
  view.watch(() => {
    const {selected} = view;
    const onLine = (kernel.lines.get(lineKey(selected)) ?? []).filter(each => each.sample);
    shown = selected.sample ? selected : view.hottest(onLine) ?? shown;
    choice.selectedIndex = sampled.indexOf(shown);
    refill(frame, drawSample(kernel, shown.sample));
  });
  return card('lanes', ['Lanes', choice], frame);
}
