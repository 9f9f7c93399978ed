// Core-hours by user and by bank, from the history's beginning up to the instant.

const USAGE_COLOURS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#f0e442'];
const OTHERS_COLOUR = '#8d939c';

function usageBy(model, time, key) {
  const totals = new Map();
  for (const job of model.jobs) {
    if (job.started > time || job.finished < 0) continue;
    if (!totals.has(job[key])) totals.set(job[key], { name: job[key], jobs: 0, seconds: 0 });
    const total = totals.get(job[key]);
    total.jobs++;
    total.seconds += model.charge(job, time);
  }
  return d3.sort(totals.values(), ({ seconds }) => -seconds);
}

/** The cores that the largest payers kept busy, stacked, with all the others on top. */
function usageChart(model, time, key, largest, width) {
  const [left, height, count] = [56, 190, Math.round(width / 4)];
  const layers = [...largest, null].map(() => new Columns(0, time, count));
  const layerOf = new Map(largest.map(({ name }, at) => [name, layers[at]]));
  for (const job of model.jobs) {
    job.eachRun((from, to) => (layerOf.get(job[key]) ?? layers.at(-1)).add(from, to, job.cores * job.chargedShare));
  }
  const stacked = d3.stack().keys(d3.range(layers.length))(d3.transpose(layers.map(layer => layer.means())));
  const x = d3.scaleLinear([0, time], [left, width - 8]);
  const y = d3.scaleLinear([0, d3.max(stacked.at(-1), ([, top]) => top) || 1], [height - 22, 18]).nice();
  const area = d3.area().x((_, at) => x((time * (at + 0.5)) / count)).y0(([base]) => y(base)).y1(([, top]) => y(top)).curve(d3.curveStep);
  const { times, label } = model.clock.ticks(0, time, Math.max(2, width / 140));
  const svg = d3.create('svg').attr('viewBox', [0, 0, width, height]).attr('role', 'img')
    .attr('aria-label', `Busy cores over time, by ${key}`);
  svg.append('text').attr('x', left).attr('y', 10).text('Busy cores');
  svg.append('g').selectAll('path').data(stacked).join('path').attr('d', area)
    .attr('fill', (_, at) => (at < largest.length ? USAGE_COLOURS[at] : OTHERS_COLOUR));
  svg.append('g').attr('transform', `translate(0,${y(0)})`)
    .call(d3.axisBottom(x).tickValues(times.filter(at => x(at) < width - 36)).tickFormat(label));
  svg.append('g').attr('transform', `translate(${left},0)`).call(d3.axisLeft(y).ticks(4, ',~f'));
  return element('div.stack', svg.node());
}

function showUsageBy(app, key, heading) {
  const { model, time } = app;
  const totals = usageBy(model, time, key);
  const whole = d3.sum(totals, ({ seconds }) => seconds);
  if (!whole) {
    fill(`by-${key}`, muted('No job had run by then.'));
    return;
  }
  const label = total => {
    const swatch = element('span.swatch');
    swatch.style.background = USAGE_COLOURS[totals.indexOf(total)] ?? OTHERS_COLOUR;
    return element('span', swatch, total.name ? app.link({ view: 'jobs', q: total.name, cause: null }, total.name) : `(no ${key})`);
  };
  const columns = [
    [heading, label],
    ['Jobs', ({ jobs }) => number(jobs), true],
    ['Core-hours', ({ seconds }) => d3.format(',.2f')(seconds / 3600), true],
    ['Share', ({ seconds }) => percent(seconds, whole), true]];
  fill(`by-${key}`,
    usageChart(model, time, key, totals.slice(0, USAGE_COLOURS.length), byId(`by-${key}`).clientWidth),
    app.paged(key, totals, 10, page => table(columns, page)));
}

function showUsage(app) {
  showUsageBy(app, 'user', 'User');
  showUsageBy(app, 'bank', 'Bank');
}
