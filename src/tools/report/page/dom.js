// Builds elements. Strings only ever become text nodes or attribute values, never markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) {
      node.addEventListener(name.slice(2), value);
    } else if (value !== undefined && value !== false) {
      node.setAttribute(name, value);
    }
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function refill(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

function classes(flags) {
  return Object.keys(flags).filter(name => flags[name]).join(' ');
}

function estimateTag() {
  return html('span', {class: 'estimate', title: 'From a model, not a count'}, 'estimated');
}

function card(id, heading, ...body) {
  return html('section', {id, class: 'card'}, html('h2', {}, heading), body);
}

function caption(...words) {
  return html('p', {class: 'caption'}, words);
}

function table(headings, rows) {
  const row = (tag, cells) => html('tr', {}, cells.map(cell => html(tag, {}, cell)));
  const head = headings && row('th', headings);
  return html('div', {class: 'scroll'}, html('table', {}, head, rows.map(each => row('td', each))));
}

function chooser(label, names, chosen, choose) {
  const options = names.map((name, index) => html('option', {selected: index === chosen}, name));
  const onchange = event => choose(event.target.selectedIndex);
  return html('select', {'aria-label': label, onchange}, options);
}

function meter(share) {
  return html('span', {class: 'meter'}, html('i', {style: `width:${100 * share}%`}));
}

function whole(number) {
  return number.toLocaleString('en-US');
}

/** As in 950, 1.2K or 34M. */
function brief(number) {
  return number.toLocaleString('en-US', {notation: 'compact', maximumSignificantDigits: 3});
}

function duration(microseconds) {
  const [scale, unit] = microseconds >= 1e6 ? [1e6, 's'] :
      microseconds >= 1e3                   ? [1e3, 'ms'] :
                                              [1, 'µs'];
  return `${(microseconds / scale).toLocaleString('en-US', {maximumSignificantDigits: 3})} ${unit}`;
}

function percent(share) {
  if (!Number.isFinite(share)) return '–';
  if (share > 0 && share < 0.005) return '<1%';
  return share > 0.995 && share < 0.999999 ? '>99%' : `${Math.round(100 * share)}%`;
}

function counted(number, noun, plural = `${noun}s`) {
  return `${whole(number)} ${number === 1 ? noun : plural}`;
}

function range(count) {
  return Array.from({length: count}, (_, index) => index);
}

function sum(numbers) {
  return numbers.reduce((total, each) => total + each, 0);
}

/** Math.max cannot take as many arguments as a large kernel has instructions. */
function largest(numbers) {
  return numbers.reduce((most, each) => Math.max(most, each), 0);
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
