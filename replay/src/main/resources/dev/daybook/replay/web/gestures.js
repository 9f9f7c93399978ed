// The pointer, the wheel, fingers and keys, on a timeline.

/** The plain wheel and one finger are left to scroll the page. A touchpad's pinch comes as Ctrl and the wheel. */
function isZooming(event) {
  if (event.type === 'wheel') return event.ctrlKey || event.metaKey;
  return event.type === 'touchstart' ? event.touches.length > 1 : event.type !== 'dblclick' && !event.button;
}

class Gestures {
  constructor(timeline) {
    Object.assign(this, { timeline, app: timeline.app });
    this.time = this.zoomOf(transform => this.spanAfter(transform, transform.rescaleX(timeline.wholeX), 'from', 'to'));
    this.rows = this.zoomOf(transform => this.spanAfter(transform, transform.rescaleY(timeline.wholeY), 'top', 'bottom'));
    timeline.svg
      .on('pointermove', event => event.pointerType === 'mouse' && !event.buttons && this.hover(event))
      .on('pointerleave', () => this.leave())
      .on('click', event => this.click(event))
      .on('keydown', event => this.press(event));
  }

  spanAfter({ k }, scale, ...keys) {
    return Object.fromEntries(keys.map((key, at) => [key, k === 1 ? null : scale.domain()[at]]));
  }

  /** A gesture becomes one step in the browser's history, as it ends. */
  zoomOf(changesFor) {
    const surface = this.timeline.svg.append('rect').attr('class', 'surface');
    const zoom = d3.zoom().filter(isZooming).touchable(true).clickDistance(4)
      .wheelDelta(event => -clamp(event.deltaY * (event.deltaMode ? 40 : 4), -200, 200) / 400)
      .on('zoom', ({ transform }) => this.app.glance(changesFor(transform)))
      .on('end', () => this.app.go({}));
    return { zoom, surface: surface.call(zoom) };
  }

  /** Tells the gestures where the view is, which Back or new history may have changed. */
  follow() {
    const { x, y, wholeX, wholeY, bottom } = this.timeline;
    const place = ({ zoom, surface }, corners, scale, whole, smallest) => {
      const [[left, top], [right, base]] = corners;
      const [from, to] = scale.domain();
      const k = whole.domain()[1] / (to - from);
      const shift = scale.range()[0] - k * whole(from);
      zoom.extent(corners).translateExtent(corners).scaleExtent([1, Math.max(1, whole.domain()[1] / smallest)]);
      surface.attr('x', left).attr('y', top).attr('width', right - left).attr('height', base - top)
        .property('__zoom', new d3.ZoomTransform(k, scale === x ? shift : left * (1 - k), scale === x ? top * (1 - k) : shift));
    };
    place(this.time, [[x.range()[0], 0], [x.range()[1], bottom]], x, wholeX, 0.01);
    place(this.rows, [[0, y.range()[0]], [x.range()[0], y.range()[1]]], y, wholeY, 1);
  }

  zoomTime(factor) {
    const { x } = this.timeline;
    const centre = this.timeline.shows(this.app.time) ? x(this.app.time) : d3.mean(x.range());
    this.time.surface.call(this.time.zoom.scaleBy, factor, [centre, 0]);
  }

  pointed(event) {
    const { x, y, raster, svg, hasNodes } = this.timeline;
    const { model } = this.app;
    const [across, down] = d3.pointer(event, svg.node());
    const isOnNodes = hasNodes && down >= y.range()[0] && down < y.range()[1];
    return {
      isOnNames: across < x.range()[0],
      time: clamp(x.invert(Math.max(across, x.range()[0])), 0, model.length),
      node: isOnNodes ? model.rows[Math.floor(y.invert(down))] : undefined,
      job: isOnNodes ? raster.jobAt(across - x.range()[0], down - y.range()[0]) : undefined,
      marks: down < y.range()[0] ? model.marks.filter(({ time }) => Math.abs(x(time) - across) < 6) : [],
    };
  }

  hover(event) {
    const { model, shown } = this.app;
    const { time, node, job, marks } = this.pointed(event);
    const then = model.at(time);
    const lines = [
      model.clock.full(time),
      countsOf(model, then),
      job && `${shorten(job.name, 80)} (${job.user}), ${job.result}`,
      node?.name,
      ...then.outages.filter(({ rows }) => !rows || rows.includes(node?.index)).map(describeOutage),
      ...marks.slice(0, 8).map(mark => `${mark.kind} ${shorten(mark.text, 120)}`),
    ];
    const tip = Object.assign(byId('tip'), { textContent: lines.filter(Boolean).join('\n'), hidden: false });
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - 330))}px`;
    tip.style.top = `${event.clientY + 16}px`;
    if (shown.at === null && this.timeline.hasNodes) {
      this.timeline.drawOverlay(time);
      showInstant(this.app, time, then);
    }
  }

  leave() {
    byId('tip').hidden = true;
    this.app.redraw();
  }

  click(event) {
    const { isOnNames, time, node, job, marks } = this.pointed(event);
    if (job) this.app.go({ job: job.id, node: null });
    else if (!isOnNames) this.app.go({ at: marks[0]?.time ?? time });
    else if (node?.name) this.app.go({ node: node.name, job: null });
  }

  press(event) {
    const { app, rows, timeline: { x, y } } = this;
    const step = by => {
      const at = clamp(app.time + (by * (x.domain()[1] - x.domain()[0])) / 100, 0, app.model.length);
      if (!this.timeline.shows(at)) this.time.surface.call(this.time.zoom.translateTo, this.timeline.wholeX(at), 0);
      app.go({ at });
    };
    const scroll = by =>
      rows.surface.call(rows.zoom.translateBy, 0, (by * (y.range()[1] - y.range()[0])) / 4 / d3.zoomTransform(rows.surface.node()).k);
    const action = {
      ArrowLeft: () => step(-1), ArrowRight: () => step(1),
      '+': () => this.zoomTime(2), '=': () => this.zoomTime(2), '-': () => this.zoomTime(0.5),
      ...(this.timeline.hasNodes && {
        ']': () => rows.surface.call(rows.zoom.scaleBy, 2), '[': () => rows.surface.call(rows.zoom.scaleBy, 0.5),
        ...(app.shown.top !== null && { ArrowUp: () => scroll(1), ArrowDown: () => scroll(-1) }),
      }),
    }[event.key];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  }
}
