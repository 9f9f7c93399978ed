// The canvas: marks, nodes, utilization and queue depth, one under another on one time axis.

const MARKS = {
  down: { glyph: '✖', tint: 'down' }, drain: { glyph: '▼', tint: 'drained' },
  shrink: { glyph: '■', tint: 'shrunk' }, preempt: { glyph: '◆', tint: 'preempt' },
  restart: { glyph: '●', tint: 'restart' },
};
const markStyle = kind => MARKS[kind] ?? { glyph: '○', tint: 'muted' };
const TICKS = [0.001, 0.01, 0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200,
  ...[1, 2, 7, 14, 30, 90, 365, 3650].map(days => days * 86400)];
const FONT = '11px system-ui, sans-serif';

/** The part of an axis that is in view. */
class Extent {
  constructor(whole, least) { Object.assign(this, { whole, least, from: 0, size: whole }); }
  get to() { return this.from + this.size; }
  at(fraction) { return this.from + fraction * this.size; }

  show(from, size) {
    this.size = clamp(size, this.least, this.whole);
    this.from = clamp(from, 0, this.whole - this.size);
  }

  zoom(factor, fraction = 0.5) {
    const size = clamp(this.size * factor, this.least, this.whole);
    this.show(this.at(fraction) - fraction * size, size);
  }

  reveal(value) { if (value < this.from || value > this.to) this.show(value - this.size / 2, this.size); }
}

class Timeline {
  constructor(model, canvas) {
    Object.assign(this, { model, canvas, cursor: model.length, selected: null, found: null });
    this.view = { time: new Extent(model.length || 1, 0.01), rows: new Extent(model.rows.length || 1, 1) };
    // All but the cursor and the selection is kept here, so that moving them costs little.
    this.backdrop = element('canvas');
    this.pen = this.backdrop.getContext('2d');
    this.layOut();
  }

  layOut() {
    const longest = this.model.rows.reduce((most, { name }) => Math.max(most, name.length), 0);
    this.left = clamp(longest * 7 + 12, 56, 150);
    this.width = Math.max(this.canvas.clientWidth - this.left - 8, 50);
    this.nodes = { top: 40, height: clamp(this.model.rows.length * 36, 108, 368) };
    this.usage = { top: this.nodes.top + this.nodes.height + 24, height: 54 };
    this.queue = { top: this.usage.top + this.usage.height + 24, height: 54 };
    this.bottom = this.queue.top + this.queue.height;
    this.canvas.style.height = `${this.bottom + 6}px`;
    for (const canvas of [this.canvas, this.backdrop]) {
      canvas.width = (this.left + this.width + 8) * devicePixelRatio;
      canvas.height = (this.bottom + 6) * devicePixelRatio;
      canvas.getContext('2d').scale(devicePixelRatio, devicePixelRatio);
    }
    this.raster = new Raster(this.model, this.width, this.nodes.height);
    this.draw();
  }

  x(time) { return this.left + clamp((time - this.view.time.from) / this.view.time.size, 0, 1) * this.width; }
  y(at) { return this.nodes.top + clamp((at - this.view.rows.from) / this.view.rows.size, 0, 1) * this.nodes.height; }
  shows(from, to = from) { return to >= this.view.time.from && from <= this.view.time.to; }

  /** Draws once in the next frame, however often it is asked. */
  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
    });
  }

  draw() {
    const { pen, model } = this;
    pen.fillStyle = 'white';
    pen.fillRect(0, 0, this.left + this.width + 8, this.bottom + 6);
    pen.font = FONT;
    pen.textBaseline = 'middle';
    this.drawTimeAxis();
    this.drawJobs();
    this.drawOutages();
    this.drawNodeNames();
    if (model.cores) this.drawUtilization();
    else this.drawChart(this.usage, 'Jobs running', model.running, 'completed');
    this.drawChart(this.queue, 'Queue depth: jobs pending', model.pending, 'muted');
    this.drawMarks();
    this.drawOverlay();
  }

  label(text, x, y, align = 'left', tint = 'muted') {
    Object.assign(this.pen, { fillStyle: colour(tint), textAlign: align });
    this.pen.fillText(text, x, y, align === 'right' ? x : undefined);
  }

  drawTimeAxis() {
    const { pen, view: { time }, model: { clock } } = this;
    const bands = [this.nodes, this.usage, this.queue];
    const step = TICKS.find(size => (size / time.size) * this.width > 85) ?? time.size;
    const [first, last] = step < 1 ? [11, 23] : step < 60 ? [11, 19]
      : step < 86400 ? [clock.isOneDay ? 11 : 5, 16] : [0, 10];
    pen.fillStyle = colour('ground');
    for (const band of bands) pen.fillRect(this.left, band.top, this.width, band.height);
    for (let tick = time.from + (step - (clock.wall(time.from) % step)) % step; tick <= time.to; tick += step) {
      const x = Math.round(this.x(tick));
      if (x < this.left + this.width - 24) this.label(clock.iso(tick).slice(first, last), x, 9, 'center');
      pen.fillStyle = colour('line');
      for (const band of bands) pen.fillRect(x, band.top, 1, band.height);
    }
  }

  drawJobs() {
    const { pen } = this;
    const roomy = this.raster.paint(this.view, this.found);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(this.raster.canvas, this.left, this.nodes.top);
    Object.assign(pen, { fillStyle: 'black', textAlign: 'left' });
    for (const { job, left, top, right, bottom } of roomy) {
      const room = Math.floor((right - left - 6) / 6.3);
      const name = job.name.length > room ? `${job.name.slice(0, room - 1)}…` : job.name;
      pen.fillText(name, this.left + left + 4, this.nodes.top + (top + bottom) / 2, right - left - 6);
    }
  }

  hatch(tint) {
    const tile = Object.assign(element('canvas'), { width: 7, height: 7 }).getContext('2d');
    tile.fillStyle = colour(tint);
    for (let i = 0; i < 7; i++) tile.fillRect(tint === 'drained' ? i : 6 - i, i, 1, 1);
    tile.globalAlpha = 0.14;
    tile.fillRect(0, 0, 7, 7);
    return this.pen.createPattern(tile.canvas, 'repeat');
  }

  drawOutages() {
    const hatches = {};
    for (const { kind, from, to, rows } of this.model.outages) {
      if (!this.shows(from, to) || from === to) continue;
      const [x, width] = [this.x(from), Math.max(this.x(to) - this.x(from), 1)];
      for (let i = 0, count; i < rows.length; i += count) {
        for (count = 1; rows[i + count] === rows[i] + count;) count++;
        const [y, height] = [this.y(rows[i]), this.y(rows[i] + count) - this.y(rows[i])];
        this.pen.fillStyle = height < 4 ? colour(kind) : (hatches[kind] ??= this.hatch(kind));
        if (height > 0) this.pen.fillRect(x, y, width, Math.max(height, 1));
      }
    }
  }

  drawNodeNames() {
    const { view: { rows }, model } = this;
    const step = Math.ceil((16 * rows.size) / this.nodes.height);
    for (let at = Math.round(rows.from / step) * step; at + 0.5 < Math.min(rows.to, model.rows.length); at += step) {
      if (at + 0.5 >= rows.from) this.label(model.rows[at].name || 'unknown', this.left - 6, this.y(at + 0.5), 'right');
    }
    if (!model.drawOrder.length) {
      this.label('No job ran in this period.', this.left + this.width / 2, this.nodes.top + 50, 'center');
    }
  }

  /** One value for each column of pixels. */
  columns(valueOver) {
    const { time } = this.view;
    return Array.from({ length: this.width }, (_, x) => valueOver(time.at(x / this.width), time.at((x + 1) / this.width)));
  }

  drawColumns(band, values, most, style, isHanging = false) {
    this.pen.fillStyle = style;
    values.forEach((value, x) => {
      const height = Math.min(value / most, 1) * band.height;
      this.pen.fillRect(this.left + x, isHanging ? band.top : band.top + band.height - height, 1, height);
    });
  }

  drawScale(band, title, most) {
    this.label(title, this.left, band.top - 9, 'left', 'ink');
    this.label(most, this.left - 6, band.top + 4, 'right');
    this.label('0', this.left - 6, band.top + band.height - 4, 'right');
  }

  drawUtilization() {
    const { cores, busyCores, lostCores } = this.model;
    this.drawColumns(this.usage, this.columns((from, to) => busyCores.mean(from, to)), cores, colour('completed'));
    this.drawColumns(this.usage, this.columns((from, to) => lostCores.mean(from, to)), cores, this.hatch('down'), true);
    this.drawScale(this.usage, `Utilization of ${plural(cores, 'core')} (hatched: out of service)`, '100%');
  }

  drawChart(band, title, series, tint) {
    const values = this.columns((from, to) => series.peak(from, to));
    const most = Math.max(1, ...values);
    this.drawColumns(band, values, most, colour(tint));
    this.drawScale(band, title, number(most));
  }

  drawMarks() {
    const { pen, nodes } = this;
    const drawn = new Set();
    for (const { kind, from, time } of this.model.marks) {
      const x = Math.round(this.x(time));
      const place = `${kind} ${x >> 2}`;
      if (!this.shows(from, time) || drawn.has(place)) continue;
      drawn.add(place);
      const { glyph, tint } = markStyle(kind);
      this.label(glyph, x, nodes.top - 10, 'center', tint);
      if (kind in MARKS) pen.fillRect(x, nodes.top - 4, 1, kind === 'restart' ? nodes.height + 4 : 4);
      pen.globalAlpha = 0.15;
      pen.fillRect(this.x(from), nodes.top, this.x(time) - this.x(from), nodes.height);
      pen.globalAlpha = 1;
    }
  }

  drawOverlay() {
    const pen = this.canvas.getContext('2d');
    pen.drawImage(this.backdrop, 0, 0, this.canvas.width / devicePixelRatio, this.canvas.height / devicePixelRatio);
    Object.assign(pen, { strokeStyle: 'black', fillStyle: 'black', lineWidth: 2 });
    if (this.selected) {
      this.raster.boxes(this.selected, this.view, (left, top, right, bottom) =>
        pen.strokeRect(this.left + left, this.nodes.top + top, right - left, bottom - top));
    }
    if (this.shows(this.cursor)) {
      pen.fillRect(Math.round(this.x(this.cursor)), this.nodes.top, 1, this.bottom - this.nodes.top);
    }
  }
}
