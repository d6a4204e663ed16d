// The occupancy curve, the roofline and the live registers.

const PLOT = {
  width: 340,
  height: 196,
  left: 40,
  right: 328,
  top: 12,
  bottom: 160
};

/** `place` takes a value to its share of the axis's length. */
function linearAxis(label, most, steps = 4) {
  const ticks = range(steps + 1).map(step => most * step / steps);
  return {label, ticks, place: value => value / most};
}

function logarithmicAxis(label, least, most) {
  const [low, high] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(most))];
  const stride = Math.ceil((high - low) / 6);
  const ticks = range(Math.floor((high - low) / stride) + 1).map(n => 10 ** (low + n * stride));
  const place = value => (Math.log10(value) - low) / (high - low);
  return {label, ticks, place, least: 10 ** low, most: 10 ** high};
}

class Chart {
  constructor(across, up) {
    const {width, height, left, right, top, bottom} = PLOT;
    this.x = value => left + across.place(value) * (right - left);
    this.y = value => bottom - up.place(value) * (bottom - top);
    const label = (x, y, text, more) => svg('text', {x, y, ...more}, text);
    this.node = svg('svg', {class: 'chart', viewBox: `0 0 ${width} ${height}`});
    this.add(up.ticks.map(
        tick =>
            [svg('path', {class: 'grid', d: `M${left} ${this.y(tick)}H${right}`}),
             label(left - 5, this.y(tick) + 3, brief(tick), {class: 'end'}),
    ]));
    this.add(across.ticks.map(tick => label(this.x(tick), bottom + 14, brief(tick))));
    this.add(label((left + right) / 2, height - 5, across.label));
    this.add(label(-(top + bottom) / 2, 8, up.label, {transform: 'rotate(-90)'}));
  }

  add(...children) {
    fill(this.node, {}, children);
  }

  curve(points) {
    const line = `M${points.map(([x, y]) => `${this.x(x)} ${this.y(y)}`).join('L')}`;
    this.add(
        svg('path', {class: 'area', d: `${line}V${PLOT.bottom}H${this.x(points[0][0])}z`}),
        svg('path', {class: 'curve', d: line}));
  }

  mark(across, up, text) {
    const [x, y] = [this.x(across), this.y(up)];
    const side = x > (PLOT.left + PLOT.right) / 2 ? -1 : 1;
    const label = {class: `mark ${side < 0 ? 'end' : 'start'}`, x: x + 8 * side};
    this.add(
        svg('circle', {class: 'point', cx: x, cy: y, r: 4.5}),
        svg('text', {...label, y: y > PLOT.bottom - 20 ? y - 8 : y + 16}, text));
  }
}

function otherOccupancies(modes) {
  const name = each => `wave${each.lanes} ${each.mode}: ${each.waves}`;
  return modes.length > 0 && caption(modes.map(name).join(' · '));
}

function occupancyPanel({kernel}) {
  if (!kernel.inspected) return;
  const {vgprs, registers = vgprs, occupancy, waves_by_registers: waves} = kernel.inspected;
  const [own, ...others] = occupancy;
  const [noun, unit] = kernel.isRdna3 ? ['VGPR', 'SIMD'] : ['register', 'SM'];
  const chart = new Chart(
      linearAxis(`${noun}s per thread`, 256),
      linearAxis(`${kernel.wave}s per ${unit}`, own.max_waves));
  chart.curve(waves.flatMap((each, index) => [[index, each], [index + 1, each]]));
  const words = [`In blocks of ${counted(own.block_threads, 'thread')}`];
  if (own.limit) words.push(`, limited by ${own.limit}`);
  if (own.next_step) words.push(`; ${own.next_step}`);
  if (!own.blocks) words.push('. Such a block does not fit, so its launch would fail');
  if (own.blocks && own.whole_block_waves < own.waves) {
    words.push(`. That is llc's figure; whole blocks make only ${own.whole_block_waves}`);
  }
  if (registers === null) {
    words.push(`. Registers are unknown: ${kernel.inspected.why_no_registers}`);
  } else {
    const text = `${counted(registers, noun)}: ${counted(own.waves, kernel.wave)}`;
    chart.mark(registers, own.waves, text);
  }
  return card('occupancy', 'Occupancy', chart.node, caption(words, '.'), otherOccupancies(others));
}

function rooflinePanel({kernel}) {
  const {gpu, estimates: {roofline}} = kernel.profiled;
  const {flops_per_byte: intensity, peak_gigaflops: peak} = roofline;
  const {peak_gigabytes_per_second: bandwidth, attainable_gigaflops: attainable} = roofline;
  const ridge = peak / bandwidth;
  const least = Math.min(0.1, intensity || 0.1);
  const across = logarithmicAxis('FLOPs per byte of DRAM', least, Math.max(10 * ridge, intensity));
  const achieved = roofline.achieved_gigaflops;
  const lowest = Math.min(across.least * bandwidth, achieved || Infinity);
  const chart = new Chart(across, logarithmicAxis('GFLOP/s', lowest, peak));
  chart.curve([[across.least, across.least * bandwidth], [ridge, peak], [across.most, peak]]);
  if (intensity)
    chart.mark(intensity, achieved, `${brief(achieved)} of ${brief(attainable)} GFLOP/s`);
  const flops =
      count(kernel.profiled, 'half_flops', 'single_flops', 'double_flops', 'matrix_flops');
  const verdict = !flops ? 'No floating-point work, so no point to plot' :
      !intensity         ? 'No DRAM traffic, so no point to plot' :
                           `${brief(intensity)} FLOPs per byte: bound by ` +
          (roofline.memory_bound ? 'memory' : 'arithmetic');
  const peaks = `${gpu}: ${whole(Math.round(peak))} GFLOP/s, ${whole(bandwidth)} GB/s.`;
  return card(
      'roofline', ['Roofline', estimateTag()], chart.node, caption(verdict, '.'), caption(peaks));
}

function pressurePanel(view) {
  const {instructions, isRdna3} = view.kernel;
  const live = instructions.map(each => each.live_vector);
  const most = largest(live);
  const roundUp = number => Math.max(Math.ceil(number / 4), 1) * 4;
  const across = linearAxis('instruction', roundUp(live.length));
  const up = linearAxis(isRdna3 ? 'VGPRs' : '32-bit virtual registers', roundUp(most));
  const stride = Math.ceil(live.length / 600);
  const points = range(Math.ceil(live.length / stride)).flatMap(step => {
    const [first, end] = [step * stride, Math.min((step + 1) * stride, live.length)];
    const height = largest(live.slice(first, end));
    return [[first, height], [end, height]];
  });
  const frame = html('div');
  view.watch(() => {
    const chart = new Chart(across, up);
    const {index, live_vector: here} = view.selected;
    chart.curve(points);
    chart.mark(index + 0.5, here, `${here} live here`);
    refill(frame, chart.node);
  });
  const peak = view.link(instructions[live.indexOf(most)]);
  return card('pressure', 'Live registers', frame, caption(`At most ${most}, at `, peak, '.'));
}
