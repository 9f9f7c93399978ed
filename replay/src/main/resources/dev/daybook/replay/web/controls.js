// The tabs, the one control of time, the search box and the buttons.

function showControls(app) {
  const { model, shown, time } = app;
  fill('tabs', ...Object.entries(VIEWS).map(([view, title]) => {
    const tab = app.link({ view }, title);
    if (view === shown.view) tab.setAttribute('aria-current', 'page');
    return tab;
  }));
  Object.assign(byId('slider'), { max: model.length, value: time, ariaValueText: model.clock.full(time) });
  Object.assign(byId('latest'), { textContent: model.isRunning === undefined ? 'End' : 'Live', ariaPressed: shown.at === null });
  if (document.activeElement !== byId('instant') && !byId('time-error').textContent) byId('instant').value = model.clock.full(time);
  if (byId('search').value !== (shown.q ?? '')) byId('search').value = shown.q ?? '';
}

function goToTyped(app, typed) {
  const { clock, length } = app.model;
  try {
    const at = /^\s*(now|live|end|)\s*$/i.test(typed) ? null : clock.parse(typed);
    if (at <= -1 || at >= length + 1) throw new Error(`History goes from ${clock.full(0)} to ${clock.full(length)}.`);
    app.go({ at });
    byId('instant').value = clock.full(app.time);
  } catch (error) {
    byId('time-error').textContent = error.message;
  }
}

function followControls(app) {
  const on = (id, type, action) => byId(id).addEventListener(type, action);
  const slid = ({ target }) => ({ at: target.valueAsNumber >= target.max * 0.9999 ? null : target.valueAsNumber });
  on('slider', 'input', event => app.glance(slid(event)));
  on('slider', 'change', event => app.go(slid(event)));
  on('instant', 'keydown', event => event.key === 'Enter' && goToTyped(app, event.target.value));
  on('latest', 'click', () => app.go({ at: null }));
  // One search is one step in the browser's history, however many letters it has.
  on('search', 'input', event => app.go({ q: event.target.value || null }, Boolean(app.shown.q && event.target.value)));
  on('zoom-in', 'click', () => app.charts.timeline.gestures.zoomTime(2));
  on('zoom-out', 'click', () => app.charts.timeline.gestures.zoomTime(0.5));
  on('zoom-all', 'click', () => app.go({ from: null, to: null, top: null, bottom: null }));
  addEventListener('click', ({ target }) => target.dataset?.list && app.showMore(target.dataset));
  addEventListener('keydown', ({ key }) => key === 'Escape' && app.go({ job: null, node: null }));
  addEventListener('popstate', () => app.followAddress());
  addEventListener('resize', () => app.redraw());
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => app.redraw());
  matchMedia('print').addEventListener('change', ({ matches }) => app.setPrinting(matches));
  addEventListener('beforeprint', () => app.setPrinting(true));
  addEventListener('afterprint', () => app.setPrinting(false));
}
