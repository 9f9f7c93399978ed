// The text around the timeline: the heading, the legend, the cursor's line and the lists.

const percent = (part, whole) => `${Math.round((100 * part) / whole)}%`;
const glyphOf = kind => coloured('span.glyph', markStyle(kind).tint, markStyle(kind).glyph);
const jobRow = (report, job) => row([jobLink(report, job)], [muted(job.id)]);

function showHeading(model) {
  const { clock, length, jobs } = model;
  document.title = byId('title').textContent = `Daybook report: ${model.title}`;
  byId('period').textContent = jobs.length || model.rows.length
    ? `${clock.full(0)} to ${clock.full(length)} ${model.zone} (${duration(length)})`
    : 'History has nothing in this period.';
  byId('notice').hidden = model.exact;
  byId('warnings').hidden = model.warnings.length === 0;
  byId('warnings').textContent = `This may be incomplete. ${firstWarnings(model.warnings)}`;
  const totals = {
    Jobs: number(jobs.length),
    'Did not complete': number(jobs.filter(job => job.failure !== null).length),
    Nodes: model.nodeCount ? number(model.nodeCount) : 'unknown',
    Utilization: model.cores ? percent(model.busyCores.mean(0, length), model.cores) : 'unknown',
    'Longest wait': duration(jobs.reduce((most, job) => Math.max(most, job.waited), 0)),
  };
  byId('totals').append(...Object.entries(totals)
    .map(([term, value]) => element('div', element('dt', term), element('dd', value))));
}

/** Only what this report has. */
function showLegend({ jobs, outages, marks }) {
  const groups = {
    Jobs: RESULTS.filter(result => jobs.some(job => job.result === result))
      .map(result => element('li', coloured('span.swatch', result), result)),
    Nodes: [...new Set(outages.map(outage => outage.kind))]
      .map(kind => element('li', coloured('span.swatch.hatched', kind), kind)),
    Events: [...Object.keys(MARKS), 'other']
      .filter(kind => marks.some(mark => kind === (mark.kind in MARKS ? mark.kind : 'other')))
      .map(kind => element('li', glyphOf(kind), kind)),
  };
  byId('legend').append(...Object.entries(groups).filter(([, keys]) => keys.length)
    .map(([title, keys]) => element('ul', element('li.muted', title), ...keys)));
}

function showCursor(model, time) {
  const busy = model.busyCores.at(time);
  const nodes = new Map();
  for (const { kind, rows } of model.outagesAt(time)) nodes.set(kind, (nodes.get(kind) ?? 0) + rows.length);
  const facts = [
    `${number(model.running.at(time))} running`,
    `${number(model.pending.at(time))} pending`,
    model.cores && `${number(busy)} of ${plural(model.cores, 'core')} busy (${percent(busy, model.cores)})`,
    ...[...nodes].map(([kind, count]) => `${plural(count, 'node')} ${kind}`),
    model.marks.some(mark => mark.from <= time && time < mark.time) && 'backend not running',
  ];
  byId('cursor').replaceChildren(element('b', model.clock.full(time)), ' · ', facts.filter(Boolean).join(' · '));
}

function showMarks(report) {
  const { marks, clock, jobsById } = report.model;
  const show = ({ kind, from, time, text, job }) => row(
    [glyphOf(kind), element('b', kind), ' ', ...withJobLinks(report, text), from < time ? ` after ${duration(time - from)}` : ''],
    [link(clock.short(time), () => {
      if (jobsById.has(job)) report.reveal(jobsById.get(job));
      report.goTo(time);
    })]);
  byId('marks').append(paged(marks, show, 'No event of nodes, queues or the backend is recorded.'));
}

function showFailures(report) {
  const groups = new Map();
  for (const job of report.model.jobs.filter(({ failure }) => failure !== null)) {
    if (!groups.has(job.failure)) groups.set(job.failure, []);
    groups.get(job.failure).push(job);
  }
  const show = ([cause, jobs]) => element('details',
    element('summary', element('b', plural(jobs.length, 'job')), ' · ', cause),
    paged(jobs, job => jobRow(report, job)));
  byId('failures').append(paged([...groups].sort((a, b) => b[1].length - a[1].length), show, 'No job failed.'));
}

function showWaits(report, longestFirst) {
  const show = job => row([jobLink(report, job)], [muted(job.waitCause, ' '), duration(job.waited)]);
  byId('waits').append(paged(longestFirst, show, 'No job waited.'));
}

function showMatches(report, found) {
  byId('matches').replaceChildren(
    ...(found ? [muted(`${plural(found.length, 'job')} found`), paged(found, job => jobRow(report, job))] : []));
}

function firstWarnings(warnings) {
  const shown = warnings.slice(0, 5);
  const others = warnings.length - shown.length;
  return shown.join('; ') + (others ? `; and ${number(others)} more` : '');
}
