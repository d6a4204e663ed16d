// Joins the reports of inspect and profile into one description of each kernel.

function shortPlace({file, line}) {
  return line ? `${file.slice(file.lastIndexOf('/') + 1)}:${line}` : '';
}

function lineKey({file, line}) {
  return line ? `${line} ${file}` : '';
}

/** The report leaves out the counters that are zero. */
function count(owner, ...names) {
  return sum(names.map(name => owner.counters?.[name] ?? 0));
}

function countAccesses(owner, space, what) {
  return count(owner, ...['load', 'store', 'atomic'].map(kind => `${space}_${kind}_${what}`));
}

/** What the heat map can show. `of` takes an instruction. */
const METRICS = [
  {name: 'share of cost (estimated)', of: each => each.estimates?.cost_share ?? 0, show: percent},
  {name: 'instructions run', of: each => count(each, 'instructions')},
  {name: 'global sectors', of: each => countAccesses(each, 'global', 'sectors')},
  {name: 'bank conflicts', of: each => countAccesses(each, 'shared', 'bank_conflicts')},
  {name: 'divergent branches', of: each => count(each, 'divergent_branches')},
  {name: 'stall cycles (estimated)', of: each => each.estimated_stall_cycles ?? 0},
  {name: 'live registers', of: each => each.live_vector ?? 0, combine: largest},
].map(metric => ({show: brief, combine: sum, ...metric}));

class Kernel {
  /** Either report's entry may be missing. */
  constructor(target, inspected, profiled, launches) {
    Object.assign(this, {target, inspected, profiled, launches});
    this.name = (profiled ?? inspected).display_name;
    this.isRdna3 = target.startsWith('gfx');
    this.wave = this.isRdna3 ? 'wave' : 'warp';
    this.lanes = profiled?.lanes ?? inspected.occupancy[0].lanes;
    this.joinInstructions();
    this.instructions.forEach((each, index) => each.index = index);
    this.blocks.forEach((block, number) => {
      block.number = number;
      block.instructions = this.instructions.slice(block.first, block.end);
      for (const each of block.instructions) each.block = block;
    });
    if (profiled) this.calmBranches();
    this.lines = groupBy(this.instructions.filter(each => each.line), lineKey);
    this.metrics = METRICS.filter(metric => this.instructions.some(metric.of));
  }

  /** The two reports order instructions differently, and a line of PTX can hold several. */
  joinInstructions() {
    const ran = this.profiled?.instructions ?? [];
    const listed = this.inspected?.instructions ?? [];
    const keyOf = ({position, text}) => this.isRdna3 ? position : `${position} ${text}`;
    const unclaimed = groupBy(listed, keyOf);
    this.byProfileIndex = ran.map(each => unclaimed.get(keyOf(each))?.shift());
    const fits = ran.every((each, at) => this.byProfileIndex[at] || !count(each, 'instructions'));
    if (this.inspected && fits) {
      ran.forEach(({text, ...rest}, at) => Object.assign(this.byProfileIndex[at] ?? {}, rest));
      this.instructions = listed;
      this.blocks = this.inspected.basic_blocks;
    } else {
      this.instructions = this.byProfileIndex = ran;
      this.blocks = [];
    }
  }

  /** inspect knows which branches may diverge; a run shows which did. */
  calmBranches() {
    const diverged = ({index, block}) =>
        this.instructions.slice(index, block.end).some(each => count(each, 'divergent_branches'));
    const calm =
        new Set(this.noted('divergent').filter(each => !diverged(each)).map(each => each.index));
    for (const each of this.instructions) {
      for (const note of each.notes ?? []) {
        if (note.kind === 'divergent' && calm.has(each.index)) {
          Object.assign(note, {kind: 'undivided', text: 'may diverge, but did not in this run'});
        } else if (
            ['else', 'merge'].includes(note.kind) && note.related.every(at => calm.has(at))) {
          note.kind = 'undivided';
        }
      }
    }
    if (!count(this.profiled, 'divergent_branches')) {
      for (const each of this.instructions) each.mask_depth = 0;
    }
  }

  positionOf({position}) {
    return this.isRdna3 ? `0x${position.toString(16)}` : `${position}`;
  }

  placeOf(instruction) {
    const prefix = this.isRdna3 ? '' : 'PTX line ';
    return shortPlace(instruction) || prefix + this.positionOf(instruction);
  }

  noted(kind) {
    return this.instructions.filter(each => each.notes?.some(note => note.kind === kind));
  }
}

function kernelsOf({profile, inspections}) {
  if (!profile) {
    const [{target, kernels}] = inspections;
    return kernels.map(inspected => new Kernel(target, inspected));
  }
  return profile.kernels.map((profiled, index) => {
    const launches = profile.launches.map((launch, number) => ({...launch, number}))
                         .filter(launch => launch.kernel_index === index);
    const kernel = new Kernel(profiled.target, inspections[index]?.kernels[0], profiled, launches);
    kernel.change = profile.comparison?.find(each => each.kernel_index === index);
    return kernel;
  });
}

/** What the reader has chosen in one kernel. Panels redraw themselves when it changes. */
class View {
  constructor(kernel, sources) {
    Object.assign(this, {kernel, sources, watchers: []});
    this.metric = kernel.metrics[0] ?? METRICS[0];
    const advised = kernel.byProfileIndex[kernel.profiled?.advice[0]?.instruction];
    this.selected = advised ?? this.hottest(kernel.instructions);
  }

  heatOf(instructions) {
    return this.metric.combine(instructions.map(this.metric.of));
  }

  hottest(instructions) {
    const {of} = this.metric;
    return instructions.reduce((best, each) => of(each) > of(best) ? each : best, instructions[0]);
  }

  watch(redraw) {
    this.watchers.push(redraw);
  }

  change(choices) {
    Object.assign(this, choices);
    for (const redraw of this.watchers) redraw();
  }

  select(instruction) {
    if (instruction) this.change({selected: instruction});
  }

  link(instruction, text = this.kernel.placeOf(instruction)) {
    return html('button', {class: 'link', onclick: () => this.select(instruction)}, text);
  }
}

function heatStyle(value, most) {
  return `--heat:${most ? ((value / most) ** 0.75).toFixed(3) : 0}`;
}
