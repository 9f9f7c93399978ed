// A chart of marks, nodes, busy cores and pending jobs, one under another on one axis of time.

const MARKS = {
  down: { glyph: '✖', tint: 'down' }, drain: { glyph: '▼', tint: 'drained' },
  shrink: { glyph: '■', tint: 'shrunk' }, preempt: { glyph: '◆', tint: 'preempt' },
  restart: { glyph: '●', tint: 'restart' },
};
const markStyle = kind => MARKS[kind] ?? { glyph: '○', tint: 'muted' };
const glyphOf = kind => coloured('span.glyph', markStyle(kind).tint, markStyle(kind).glyph);
const BAND_HEIGHT = 60;

class Timeline {
  constructor(app, id, hasNodes) {
    Object.assign(this, { app, hasNodes, box: byId(id) });
    if (hasNodes) this.canvas = this.box.appendChild(element('canvas'));
    this.svg = d3.select(this.box).append('svg').attr('tabindex', 0).attr('role', 'img')
      .attr('aria-label', `${hasNodes ? 'Jobs on nodes, busy' : 'Busy'} cores and pending jobs over time`);
    this.layers = Object.fromEntries(['time', 'names', 'bands', 'marks', 'overlay'].map(name => [name, this.svg.append('g')]));
    this.gestures = new Gestures(this);
  }

  /** The whole history, and all rows, over the same pixels as what is in view. */
  get wholeX() { return this.x.copy().domain([0, this.app.model.length || 1]); }
  get wholeY() { return this.y.copy().domain([0, this.app.model.rows.length || 1]); }

  layOut() {
    const { model, shown } = this.app;
    const longest = this.hasNodes ? d3.max(model.rows, ({ name }) => name.length) ?? 0 : 0;
    const left = clamp(longest * 7 + 12, 56, Math.min(150, Math.round(this.box.clientWidth / 4)));
    const width = Math.max(this.box.clientWidth, left + 60);
    const height = this.hasNodes ? clamp(model.rows.length * 36, 108, 368) : 0;
    const span = (from, to, whole) => (from !== null && to > from ? [from, to] : [0, whole || 1]);
    this.x = d3.scaleLinear(span(shown.from, shown.to, model.length), [left, width - 8]);
    this.y = d3.scaleLinear(span(shown.top, shown.bottom, model.rows.length), [40, 40 + height]);
    this.bottom = 40 + height + 2 * (BAND_HEIGHT + 26);
    this.svg.attr('width', width).attr('height', this.bottom + 8);
    this.gestures.follow();
  }

  draw() {
    const { model, shown, time, updates } = this.app;
    this.layOut();
    // Moving the instant or the selection leaves the costly layers as they are.
    const isFiltered = this.hasNodes && (shown.q || shown.cause);
    const picture = [updates, this.x.domain(), this.x.range(), this.y.domain(), colour('paper'),
      isFiltered && [shown.q, shown.cause, time]].join();
    if (picture !== this.picture) {
      this.picture = picture;
      this.drawTimeAxis();
      this.drawBands();
      this.drawMarks();
      if (this.hasNodes) {
        const found = isFiltered ? search(model, shown.q ?? '', shown.cause, time) : null;
        this.raster = drawNodes(this.canvas, model, this.x, this.y, found);
        this.drawNames();
      }
    }
    this.drawOverlay(time);
  }

  shows(from, to = from) { return to >= this.x.domain()[0] && from <= this.x.domain()[1]; }

  drawTimeAxis() {
    const [left, right] = this.x.range();
    const { times, label } = this.app.model.clock.ticks(...this.x.domain(), Math.max(2, (right - left) / 130));
    this.layers.time.attr('transform', 'translate(0,20)')
      .call(d3.axisTop(this.x).tickValues(times.filter(time => this.x(time) < right - 26)).tickFormat(label).tickSize(4));
  }

  drawNames() {
    const { rows } = this.app.model;
    const [from, to] = this.y.domain();
    const step = Math.ceil((16 * (to - from)) / (this.y.range()[1] - this.y.range()[0]));
    const middles = d3.range(Math.floor(from / step) * step + 0.5, Math.min(to, rows.length), step).filter(at => at >= from);
    const room = Math.floor((this.x.range()[0] - 6) / 6.5);
    this.layers.names.attr('transform', `translate(${this.x.range()[0]},0)`).call(
      d3.axisLeft(this.y).tickValues(middles).tickSize(2).tickFormat(at => shorten(rows[Math.floor(at)].name || 'unknown', room)));
  }

  drawBands() {
    const { model } = this.app;
    const [left, right] = this.x.range();
    const { busy, pending, lost } = model.use(...this.x.domain(), Math.round(right - left));
    const bands = [
      { title: model.cores ? `Busy cores, of ${number(model.cores)}` : 'Busy cores', values: busy, tint: 'completed', lost },
      { title: 'Pending jobs', values: pending, tint: 'canceled' }];
    this.layers.bands.selectChildren().remove();
    bands.forEach(({ title, values, tint }, at) => {
      const top = this.y.range()[1] + 26 + at * (BAND_HEIGHT + 26);
      const most = Math.max(at ? 1 : model.cores || 1, Math.ceil(d3.max(values) - 1e-6));
      const height = d3.scaleLinear([0, most], [top + BAND_HEIGHT, top]).clamp(true);
      const area = d3.area().x((_, column) => left + column + 0.5).curve(d3.curveStep);
      const band = this.layers.bands.append('g');
      const hasLoss = at === 0 && lost.some(cores => cores > 0.001);
      band.append('text').attr('x', left).attr('y', top - 7).text(hasLoss ? `${title}. From the top: out of service` : title);
      band.append('rect').attr('x', left).attr('y', top).attr('width', right - left).attr('height', BAND_HEIGHT)
        .attr('fill', 'var(--ground)');
      band.append('path').attr('fill', `var(--${tint})`).attr('d', area.y0(height(0)).y1(height)(values));
      if (hasLoss) {
        band.append('path').attr('fill', 'var(--drained)').attr('opacity', 0.6)
          .attr('d', area.y0(top).y1(cores => height(most - cores))(lost));
      }
      band.append('g').attr('transform', `translate(${left},0)`)
        .call(d3.axisLeft(height).tickValues([0, most]).tickSize(2).tickFormat(number));
    });
  }

  drawMarks() {
    const { marks, outages } = this.app.model;
    const within = this.x.copy().clamp(true);
    const apart = d3.rollup(marks.filter(({ time }) => this.shows(time)), ([one]) => one,
      ({ kind, time }) => `${kind} ${this.x(time) >> 2}`);
    this.layers.marks.selectAll('text').data(apart.values()).join('text')
      .attr('x', ({ time }) => this.x(time)).attr('y', 35).attr('text-anchor', 'middle')
      .style('color', ({ kind }) => `var(--${markStyle(kind).tint})`).text(({ kind }) => markStyle(kind).glyph);
    this.layers.marks.selectAll('rect')
      .data(outages.filter(({ kind, from, to }) => kind === 'backend' && this.shows(from, to))).join('rect')
      .attr('x', ({ from }) => within(from)).attr('width', ({ from, to }) => Math.max(1, within(to) - within(from)))
      .attr('y', 40).attr('height', this.bottom - 40).attr('fill', 'var(--restart)').attr('opacity', 0.2);
  }

  drawOverlay(cursor) {
    const boxes = [];
    const { job } = this.app;
    if (job && this.hasNodes) this.raster.boxes(job, (...edges) => boxes.push(edges));
    this.layers.overlay.selectAll('path').data([boxes]).join('path').attr('class', 'selection')
      .attr('transform', `translate(${this.x.range()[0]},${this.y.range()[0]})`)
      .attr('d', boxes.map(([left, top, right, bottom]) => `M${left},${top}H${right}V${bottom}H${left}Z`).join(''));
    this.layers.overlay.selectAll('line').data(this.shows(cursor) ? [this.x(cursor)] : []).join('line')
      .attr('class', 'cursor').attr('x1', at => at).attr('x2', at => at).attr('y1', 40).attr('y2', this.bottom);
  }
}

/** The key to the timeline, with only what this history has. */
function showLegend({ jobs, outages, marks, knowsDownTimes }) {
  const groups = {
    Jobs: RESULTS.filter(result => jobs.some(job => job.result === result))
      .map(result => element('li', coloured('span.swatch', result), result)),
    Nodes: [...new Set(outages.filter(({ rows }) => rows).map(({ kind }) => kind))]
      .map(kind => element('li', coloured('span.swatch.hatched', kind), kind))
      .concat(knowsDownTimes ? [] : element('li', 'blank: no job, or down')),
    Events: [...Object.keys(MARKS), 'other']
      .filter(kind => marks.some(mark => kind === (mark.kind in MARKS ? mark.kind : 'other')))
      .map(kind => element('li', glyphOf(kind), kind)),
  };
  fill('legend', ...Object.entries(groups).filter(([, keys]) => keys.length)
    .map(([title, keys]) => element('ul', element('li.muted', title), ...keys)));
}
