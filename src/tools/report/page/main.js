// Draws one kernel at a time. The address ends in #N for kernel N.

function subtitle({target, isRdna3, lanes, inspected, profiled}, codeEndBytes) {
  const parts = [
    target,
    profiled?.gpu,
    isRdna3 && `wave${lanes}`,
    isRdna3 && inspected && `${inspected.occupancy[0].mode} mode`,
    profiled && counted(profiled.launches, 'launch', 'launches'),
    !profiled && isRdna3 && `${codeEndBytes} bytes of s_code_end`,
  ];
  return parts.filter(Boolean).join(' · ');
}

function panels(view) {
  const row = (kind, ...makers) => html('div', {class: kind}, makers.map(make => make(view)));
  if (!view.selected) return [tiles(view), row('pictures', occupancyPanel)];
  const listings = row('listings', sourcePanel, codePanel, graphPanel);
  if (!view.kernel.profiled) {
    return [
      tiles(view), listings, row('pictures', instructionPanel, occupancyPanel, pressurePanel)
    ];
  }
  return [
    tiles(view),
    changePanel(view),
    advicePanel(view),
    listings,
    row('pictures', lanesPanel, occupancyPanel, rooflinePanel),
    row('pictures', instructionPanel, mixPanel, cachePanel),
    row('tables', floatPanel, launchPanel),
  ];
}

function main() {
  const data = JSON.parse(document.getElementById('data').textContent);
  const sources =
      new Map(Object.entries(data.sources).map(([file, lines]) => [file, new Map(lines)]));
  const kernels = kernelsOf(data);
  const verb = data.profile ? 'profile' : 'inspect';
  const brand = html('h1', {}, 'lockstep ', html('span', {}, verb));
  const root = document.body.appendChild(html('main'));
  if (!kernels.length) return refill(root, html('header', {}, brand), caption('No kernel ran.'));

  const work = kernels.map(({profiled}) => profiled?.estimates.cost_share ?? 0);
  const show = () => {
    const named = Number.parseInt(location.hash.slice(1));
    const index = kernels[named] ? named : work.indexOf(largest(work));
    const kernel = kernels[index];
    const view = new View(kernel, sources);
    const name = kernels.length === 1 ?
        html('code', {title: kernel.name}, kernel.name) :
        chooser('kernel', kernels.map(each => each.name), index, chosen => location.hash = chosen);
    const about = subtitle(kernel, data.inspections[0]?.code_end_bytes);
    document.title = `${kernel.name} - lockstep ${verb}`;
    refill(
        root, html('header', {}, brand, name, html('span', {class: 'aside'}, about)), panels(view),
        caption('Whatever is marked as estimated comes from a model. No GPU was measured.'));
    view.change({});
  };
  addEventListener('hashchange', show);
  show();
}

main();
