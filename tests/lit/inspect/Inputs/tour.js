// Runs after a report's own scripts. It uses the page as a reader would, and leaves what it saw.
{
  const seen = [];
  const all = selector => [...document.querySelectorAll(selector)];
  const say = (label, selector) => {
    for (const node of all(selector)) seen.push(`${label}: ${node.innerText.replace(/\s+/g, ' ')}`);
  };
  const click = node => node.dispatchEvent(new MouseEvent('click', {bubbles: true}));
  const forEachOption = (label, visit) => {
    const find = () => document.querySelector(`select[aria-label=${label}]`);
    for (let index = 0; index < (find()?.length ?? 1); ++index) {
      if (find()) find().selectedIndex = index;
      find()?.dispatchEvent(new Event('change'));
      visit(find()?.value);
      if (/\bundefined\b|NaN|\[object|\bfalse\b/.test(
              document.querySelector('main').innerHTML.replace('first NaN', ''))) {
        seen.push(`BROKEN at ${label} ${index}`);
      }
    }
  };

  forEachOption('kernel', name => {
    dispatchEvent(new Event('hashchange'));
    seen.push(`title: ${document.title}`);
    say('tile', '.tile');
    say('advice', '#advice li');
    say('selected', '.row.selected');
    say('source', '#source .row');
    seen.push(`graph: ${all('.node').length} blocks, ${all('.edge.back').length} back edges`);
    for (const mark of all('.chart .mark')) seen.push(`mark: ${mark.textContent}`);
    say('floats', '#floats tr');
    forEachOption('access', name => {
      const active = all('#lanes rect.lane.active').length;
      if (name) say(`${name} [${active} of ${all('#lanes rect.lane').length}]`, '#lanes b');
    });
    forEachOption('heat', () => {});
    all('.node').slice(-1).forEach(click);
    say('last block', '#instruction .aside');
  });
  seen.push(`foreign elements: ${all('img, iframe, marquee').length}`);
  document.body.append(
      Object.assign(document.createElement('pre'), {id: 'seen', textContent: seen.join('\n')}));
}
