// The selected instruction, and the tables of a profile.

const MOST_LAUNCHES = 200;
const INSTRUCTION_KINDS =
    ['integer', 'float', 'special', 'matrix', 'memory', 'cross_lane', 'control', 'wait'];
const CACHE_NAMES = {
  l0: 'L0',
  l1: 'L1',
  l2: 'L2',
  infinity: 'Infinity'
};

function wordsOf(key) {
  return key.replaceAll('_', ' ');
}

function countersTable(instruction, line) {
  const names = new Set(line.flatMap(each => Object.keys(each.counters ?? {})));
  const rows = [...names].filter(name => line.some(each => count(each, name) > 0)).map(name => {
    const total = sum(line.map(each => count(each, name)));
    return [wordsOf(name), whole(count(instruction, name)), whole(total)];
  });
  return rows.length > 0 && table(['count', 'instruction', 'source line'], rows);
}

function factsOf(view, instruction) {
  const {kernel} = view;
  const {live_vector: vector, live_scalar: scalar, estimated_stall_cycles: stall} = instruction;
  const link = index => {
    const other = kernel.instructions[index];
    return html(
        'div', {}, view.link(other, kernel.positionOf(other)), ' ', html('code', {}, other.text));
  };
  const [vectors, scalars] = kernel.isRdna3 ? ['VGPR', 'SGPR'] : ['32-bit register', 'predicate'];
  return [
    vector !== undefined && ['live', `${counted(vector, vectors)}, ${counted(scalar, scalars)}`],
    stall > 0 && ['stall', [counted(stall, 'cycle'), estimateTag()]],
    instruction.error_bound && ['accuracy', instruction.error_bound],
    ...(instruction.notes ?? []).map(note => [note.kind, [note.text, note.related.map(link)]]),
    ...(instruction.dependencies ?? [])
        .map(each => [`${each.kind} ${each.register}`, link(each.on)]),
  ].filter(Boolean);
}

function instructionPanel(view) {
  const {kernel} = view;
  const frame = html('div', {class: 'scroll'});
  const place = html('span', {class: 'aside'});
  view.watch(() => {
    const {selected} = view;
    const facts =
        factsOf(view, selected).map(([term, text]) => [html('dt', {}, term), html('dd', {}, text)]);
    refill(place, kernel.placeOf(selected));
    refill(
        frame, html('code', {class: 'headline'}, selected.text), html('dl', {}, facts),
        countersTable(selected, kernel.lines.get(lineKey(selected)) ?? [selected]));
  });
  return card('instruction', ['Selected instruction', place], frame);
}

function mixPanel({kernel: {profiled}}) {
  const total = count(profiled, 'instructions');
  const rows = INSTRUCTION_KINDS.map(kind => [kind, count(profiled, `${kind}_instructions`)])
                   .filter(([, number]) => number);
  const cells = ([kind, number]) => [wordsOf(kind), meter(number / total), whole(number)];
  return card('mix', 'Instruction mix', table(null, rows.map(cells)));
}

function cachePanel({kernel: {profiled}}) {
  const {caches = {}, dram_read_bytes: read = 0, dram_write_bytes: written = 0} =
      profiled.estimates;
  const rows = Object.entries(caches)
                   .filter(([, level]) => level.accesses)
                   .map(
                       ([name, {accesses, hits = 0}]) =>
                           [CACHE_NAMES[name] ?? name, meter(hits / accesses),
                            percent(hits / accesses), `of ${brief(accesses)}`]);
  return card(
      'caches', ['Cache hits', estimateTag()], table(null, rows),
      caption(`DRAM: ${whole(read)} bytes read, ${whole(written)} written.`));
}

function floatPanel(view) {
  const {profiled, byProfileIndex, instructions} = view.kernel;
  const events = profiled.float_events.map(
      ({kind, instruction, threads, block, thread}) =>
          [`first ${kind === 'nan' ? 'NaN' : kind}`,
              byProfileIndex[instruction] && view.link(byProfileIndex[instruction]),
              `${counted(threads, 'thread')}, from (${thread}) in block (${block})`,
  ]);
  const approximate = instructions.filter(each => each.error_bound && count(each, 'instructions'));
  const bounds =
      approximate.map(each => [each.text.split(' ')[0], view.link(each), each.error_bound]);
  if (events.length + bounds.length === 0) return;
  return card('floats', 'Floating point', table(null, [...events, ...bounds]));
}

function nameOfLaunch({number, count, finished}) {
  const name = count > 1 ? `the last ${whole(count)}` : `${number}`;
  return finished ? name : `${name} (did not finish)`;
}

function launchPanel({kernel: {launches}}) {
  const rows = launches.slice(0, MOST_LAUNCHES)
                   .map(
                       launch =>
                           [nameOfLaunch(launch),
                            launch.grid.join('×'),
                            launch.block.join('×'),
                            duration(launch.estimates.microseconds),
                            launch.estimates.limit,
                            whole(count(launch, 'instructions')),
                            whole(count(launch, 'divergent_branches')),
                            whole(countAccesses(launch, 'global', 'sectors')),
                            whole(countAccesses(launch, 'shared', 'bank_conflicts')),
  ]);
  const headings = [
    'launch', 'grid', 'block', ['time', estimateTag()], 'limit', 'instructions', 'divergent',
    'sectors', 'bank conflicts'
  ];
  const more = launches.length - rows.length;
  return card(
      'launches', 'Launches', table(headings, rows),
      more > 0 && caption(`And ${whole(more)} more, which --json lists.`));
}
