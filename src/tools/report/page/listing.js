// Source and code side by side, each with the heat map.

const CONTEXT_LINES = 8;
const DEEPEST_REGION = 12;

/** A heading for each file, and the lines around those that have code. */
function sourceRows({kernel, sources}) {
  const rows = [];
  const places = [...kernel.lines.values()].map(([first]) => first);
  for (const [file, used] of groupBy(places, place => place.file)) {
    const texts = sources.get(file) ?? new Map();
    const near = ({line}) => range(2 * CONTEXT_LINES + 1).map(n => line + n - CONTEXT_LINES);
    const shown = new Set(used.flatMap(near).filter(line => texts.has(line)));
    for (const {line} of used) shown.add(line);
    rows.push({heading: shortPlace({file, line: 1}).slice(0, -2), file});
    let previous;
    for (const line of [...shown].sort((a, b) => a - b)) {
      if (line > previous + 1) rows.push({heading: '…'});
      const instructions = kernel.lines.get(lineKey({file, line})) ?? [];
      rows.push({file, line, instructions, text: texts.get(line) ?? '(not found)'});
      previous = line;
    }
  }
  return rows;
}

function heatCell(view, value) {
  return html('span', {class: 'value'}, value ? view.metric.show(value) : '');
}

function sourcePanel(view) {
  const rows = sourceRows(view);
  if (!rows.length) return card('source', 'Source', caption('This code has no line information.'));
  const isSelected = row => row.line && lineKey(row) === lineKey(view.selected);
  let most;
  const list = new RowList(rows, row => {
    if (!row.line) return html('div', {class: 'row heading', title: row.file}, row.heading);
    const value = view.heatOf(row.instructions);
    const attributes = {
      class: classes({row: true, selected: isSelected(row), quiet: !row.instructions.length}),
      style: heatStyle(value, most),
      onclick: () => view.select(view.hottest(row.instructions)),
    };
    const number = html('span', {class: 'number'}, row.line);
    return html('div', attributes, heatCell(view, value), number, html('code', {}, row.text));
  });
  view.watch(() => {
    most = largest([...view.kernel.lines.values()].map(each => view.heatOf(each)));
    list.reveal(isSelected);
  });
  return card('source', 'Source', list.node);
}

function blockHeading(block) {
  const next = block.successors.map(number => `B${number}`).join(', ') || 'end';
  const {estimated_issue_cycles: issue, estimated_stall_cycles: stall} = block;
  const cycles = issue !== undefined && `estimated ${issue} issue + ${stall} stall cycles`;
  const name = block.number > 0 && block.function && html('b', {}, block.function);
  return html(
      'div', {class: 'row heading'}, name, `B${block.number} → ${next}`,
      cycles && html('span', {class: 'aside'}, cycles));
}

function codeRow(view, instruction, most) {
  const {selected, kernel} = view;
  const value = view.metric.of(instruction);
  const related = selected.notes?.some(note => note.related.includes(instruction.index)) ||
      selected.dependencies?.some(each => each.on === instruction.index);
  const attributes = {
    class: classes({
      row: true,
      selected: instruction === selected,
      sibling: instruction.line && lineKey(instruction) === lineKey(selected),
      related,
      quiet: kernel.profiled && !count(instruction, 'instructions'),
    }),
    style: heatStyle(value, most),
    onclick: () => view.select(instruction),
  };
  const regions = range(Math.min(instruction.mask_depth ?? 0, DEEPEST_REGION));
  return html(
      'div', attributes, heatCell(view, value),
      html('span', {class: 'position'}, kernel.positionOf(instruction)),
      html('span', {class: 'number', title: 'live registers'}, instruction.live_vector),
      regions.map(() => html('i', {class: 'region'})), html('code', {}, instruction.text),
      instruction.notes?.map(({kind, text}) => html('span', {class: `note ${kind}`}, text)));
}

function codePanel(view) {
  const {blocks, instructions, isRdna3, metrics} = view.kernel;
  const rows = blocks.length ? blocks.flatMap(each => [each, ...each.instructions]) : instructions;
  let most;
  const list =
      new RowList(rows, row => row.successors ? blockHeading(row) : codeRow(view, row, most));
  fill(
      list.node, {
        tabindex: 0,
        onkeydown: event => {
          const step = {ArrowUp: -1, ArrowDown: 1}[event.key];
          if (!step) return;
          event.preventDefault();
          view.select(instructions[view.selected.index + step]);
        },
      },
      []);
  view.watch(() => {
    most = largest(instructions.map(view.metric.of));
    list.reveal(row => row === view.selected);
  });
  const choose = index => view.change({metric: metrics[index]});
  const heat = metrics.length > 0 &&
      html('label', {}, 'Heat ', chooser('heat', metrics.map(each => each.name), 0, choose));
  const columns = `heat, ${isRdna3 ? 'address' : 'line'}${blocks.length ? ', live registers' : ''}`;
  return card(
      'code', [isRdna3 ? 'Machine code' : 'PTX', html('small', {}, columns), heat], list.node);
}
