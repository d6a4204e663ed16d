// The headline figures, and the advice.

function tile(label, value, detail, isEstimate = false) {
  return html(
      'div', {class: 'tile'}, html('h3', {}, label, isEstimate && estimateTag()),
      html('strong', {}, value), html('span', {}, detail));
}

function registerTile(inspected) {
  const {vgprs, sgprs, registers, spilled_vgprs, spilled_sgprs, spill_store_bytes} = inspected;
  if (registers === null) return tile('Registers', 'unknown', 'only ptxas can tell');
  if (registers !== undefined) {
    const spills = spill_store_bytes ? `spills ${counted(spill_store_bytes, 'byte')}` : 'no spills';
    return tile('Registers', registers, `by ptxas; ${spills}`);
  }
  const spilled = spilled_vgprs + spilled_sgprs;
  const spills = spilled ? `${spilled} spilled` : 'no spills';
  return tile('Registers', counted(vgprs, 'VGPR'), `${counted(sgprs, 'SGPR')}; ${spills}`);
}

function occupancyTile({inspected, wave, isRdna3}) {
  const [{waves, max_waves: most}] = inspected.occupancy;
  const bound = inspected.registers === null ? '≤ ' : '';
  return tile(
      'Occupancy', `${bound}${waves} of ${most}`, `${wave}s per ${isRdna3 ? 'SIMD' : 'SM'}`);
}

function staticTiles(kernel) {
  const {inspected, blocks, isRdna3} = kernel;
  const [divergent, uniform, waterfalls] =
      ['divergent', 'uniform', 'waterfall'].map(kind => kernel.noted(kind).length);
  const total = key => whole(sum(blocks.map(block => block[key])));
  return [
    tile(
        'Shared memory', whole(inspected.shared_bytes + inspected.dynamic_shared_bytes),
        'bytes per block'),
    tile(
        isRdna3 ? 'Scratch' : 'Local memory', whole(inspected.scratch_bytes),
        inspected.dynamic_stack ? 'bytes, and a dynamic stack' : 'bytes per thread'),
    tile(
        'Instructions', whole(kernel.instructions.length),
        `in ${counted(blocks.length, 'basic block')}`),
    tile(
        'Divergent branches', whole(divergent),
        `${whole(uniform)} uniform${waterfalls ? `, ${counted(waterfalls, 'waterfall')}` : ''}`),
    isRdna3 &&
        tile(
            'Issue cycles', total('estimated_issue_cycles'),
            `and ${total('estimated_stall_cycles')} of stalls`, true),
  ];
}

function dynamicTiles({profiled, lanes}) {
  const total = name => count(profiled, name);
  const sectors = countAccesses(profiled, 'global', 'sectors');
  const used = countAccesses(profiled, 'global', 'bytes') / (SECTOR_BYTES * sectors);
  const scalar = total('scalar_instructions');
  const {microseconds, limit} = profiled.estimates;
  return [
    tile('Time', duration(microseconds), `limited by ${limit}`, true),
    tile(
        'Instructions', brief(total('instructions')),
        scalar ? `${percent(scalar / total('instructions'))} scalar` : 'once per warp'),
    tile(
        'Active lanes', percent(total('active_lanes') / (lanes * total('vector_instructions'))),
        `${brief(total('divergent_branches'))} of ${brief(total('branches'))} branches diverge`),
    tile(
        'Global bytes used', percent(used),
        `of ${brief(sectors)} sector${sectors === 1 ? '' : 's'}`),
    tile(
        'Bank conflicts', brief(countAccesses(profiled, 'shared', 'bank_conflicts')),
        `in ${brief(countAccesses(profiled, 'shared', 'requests'))} shared requests`),
  ];
}

function tiles({kernel}) {
  const {inspected, profiled} = kernel;
  const resources = inspected && [registerTile(inspected), occupancyTile(kernel)];
  return html(
      'div', {id: 'tiles'},
      profiled ? [dynamicTiles(kernel), resources] : [resources, staticTiles(kernel)]);
}

function advicePanel(view) {
  const {profiled, byProfileIndex} = view.kernel;
  if (!profiled.advice.length) return;
  const items = profiled.advice.map(({instruction, text, estimated_cost_share: share}) => {
    const place = byProfileIndex[instruction];
    const saving = share > 0 && [meter(share), `could save an estimated ${percent(share)}`];
    return html(
        'li', {}, place && view.link(place), html('span', {class: 'text'}, text),
        html('span', {class: 'aside'}, saving));
  });
  return html('ol', {id: 'advice', class: 'card', 'aria-label': 'advice'}, items);
}

const CHANGING_FIGURES =
    ['instructions', 'sectors', 'local_sectors', 'bank_conflicts', 'divergent_branches'];

function changeCell({before, after}, key, show) {
  const [was, is] = [before?.[key] ?? 0, after?.[key] ?? 0];
  if (was === is) return html('span', {class: 'same'}, show(is));
  const growth =
      was && is ? ` (${is > was ? '+' : '−'}${brief(100 * Math.abs(is / was - 1))}%)` : '';
  return html(
      'span', {class: is > was ? 'worse' : 'better'}, `${show(was)} → ${show(is)}${growth}`);
}

function changePanel(view) {
  const {change, lines} = view.kernel;
  if (!change) return;
  const heading = 'Against the baseline';
  if (!change.before) return card('changes', heading, caption('The baseline has no such kernel.'));
  const keys = CHANGING_FIGURES.filter(key => change.before[key] || change.after[key]);
  const row = (name, each) =>
      [name, changeCell(each, 'estimated_microseconds', duration),
       ...keys.map(key => changeCell(each, key, whole))];
  const nameOf = ({before, after}) => {
    const instructions = after && lines.get(lineKey(after));
    if (instructions) return view.link(view.hottest(instructions));
    return `${shortPlace(after ?? before) || '(no line)'}${after ? '' : ' (gone)'}`;
  };
  const rows = [row('whole kernel', change), ...change.lines.map(each => row(nameOf(each), each))];
  const {limit} = change.before;
  return card(
      'changes', heading, table(['', ['time', estimateTag()], ...keys.map(wordsOf)], rows),
      limit !== change.after.limit && caption(`It was limited by ${limit}.`));
}
