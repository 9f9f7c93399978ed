// The timeline's view: the chart, what there was at one instant, and the lists beneath.

function countsOf(model, { running, pending, busyCores, outages }) {
  const lost = d3.rollups(outages.filter(({ rows, kind }) => rows && kind !== 'absent'),
    all => d3.sum(all, ({ rows }) => rows.length), ({ kind }) => kind);
  return [
    `${number(running.length)} running`,
    `${number(pending.length)} pending`,
    model.cores ? `${number(busyCores)} of ${plural(model.cores, 'core')} busy (${percent(busyCores, model.cores)})`
      : `${plural(busyCores, 'core')} busy`,
    ...lost.map(([kind, count]) => `${plural(count, 'node')} ${kind}`),
  ].join(', ');
}

function showInstant(app, time, then) {
  const { model, shown } = app;
  const column = (title, items, whenEmpty, show) =>
    element('div', element('h3', `${title} (${number(items.length)})`), app.rows(title, items, 6, show, whenEmpty));
  fill('then-title', `At ${model.clock.full(time)}`, shown.at === null ? '' : ', pinned');
  fill('then',
    column('Running', then.running, 'No job.', job => row([jobLink(app, job, time), ' ', muted(job.user)], [plural(job.cores, 'core')])),
    column('Waiting', then.pending, 'No job.', job => row([jobLink(app, job, time), ' ', muted(job.user)], [duration(job.waitedBy(time))])),
    column('Out of service', then.outages.filter(({ kind }) => kind !== 'absent'), model.knowsDownTimes ? 'Nothing.' : 'Nothing that is recorded.',
      outage => row([describeOutage(outage)], [outage.from === -Infinity ? '' : duration(time - outage.from)])));
}

function showMarks(app) {
  const { marks, outages } = app.model;
  const underWay = outages.filter(outage => isTrouble(outage) && outage.from < 0).map(outage =>
    ({ kind: 'under way', time: outage.from, text: describeOutage(outage) }));
  const show = ({ kind, time, text }) => row(
    [glyphOf(kind), element('b', kind), ' ', ...withJobLinks(app, text)], [time === -Infinity ? 'earlier' : timeLink(app, time)]);
  fill('marks', app.rows('marks', [...underWay, ...marks], 12, show, 'No event of nodes, queues or the backend is recorded.'));
}

function showTimeline(app) {
  const { model, time } = app;
  showLegend(model);
  app.charts.timeline.draw();
  showInstant(app, time, model.at(time));
  showMarks(app);
  fill('failures', app.rows('failures', failuresBy(model, time), 12,
    ([cause, jobs]) => row([cause], [causeLink(app, cause, jobs)]), noFailure(model)));
  fill('waits', app.rows('waits', longestWaits(model, time, 100), 12,
    job => row([jobLink(app, job)], [muted(job.waitCause || job.user, ' '), duration(job.waitedBy(time))]), 'No job waited.'));
}
