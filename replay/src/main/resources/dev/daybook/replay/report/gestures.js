// The pointer, the wheel and the keys, on the timeline.

/** What is under the pointer. */
function pointed(timeline, event) {
  const { view, nodes, model, raster } = timeline;
  const x = clamp(event.offsetX - timeline.left, 0, timeline.width);
  const y = event.offsetY - nodes.top;
  const [across, down] = [x / timeline.width, clamp(y / nodes.height, 0, 1)];
  const isOnNodes = y >= 0 && y < nodes.height;
  const isOnPlot = event.offsetX >= timeline.left && x < timeline.width;
  const isNear = mark => timeline.shows(mark.time) && Math.abs(timeline.x(mark.time) - event.offsetX) < 6;
  return {
    across, down,
    time: Math.min(view.time.at(across), model.length),
    node: isOnNodes ? Math.floor(view.rows.at(down)) : -1,
    job: isOnNodes && isOnPlot ? raster.jobAt(x, y) : undefined,
    marks: y < 0 ? model.marks.filter(isNear) : [],
  };
}

function showTip(model, { time, node, job, marks }, event) {
  const lines = [
    job && `${job.name} (${job.id}), ${job.result}`,
    model.rows[node]?.name,
    ...model.outagesAt(time).filter(({ rows }) => rows.includes(node))
      .map(({ kind, reason }) => (reason ? `${kind}: ${reason}` : kind)),
    ...marks.slice(0, 8).map(mark => `${model.clock.short(mark.time)} ${mark.kind} ${mark.text}`),
  ].filter(Boolean);
  const tip = Object.assign(byId('tip'), { textContent: lines.join('\n'), hidden: !lines.length });
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - 330)}px`;
  tip.style.top = `${event.clientY + 16}px`;
}

function followPointer(report) {
  const { timeline, timeline: { canvas, view } } = report;
  let drag = null;
  canvas.addEventListener('pointerdown', event => {
    drag = { x: event.clientX, y: event.clientY, time: view.time.from, row: view.rows.from, hasMoved: false };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener('pointermove', event => {
    if (!drag) {
      const under = pointed(timeline, event);
      report.moveCursor(under.time);
      showTip(report.model, under, event);
      return;
    }
    const [right, down] = [event.clientX - drag.x, event.clientY - drag.y];
    drag.hasMoved ||= Math.hypot(right, down) > 4;
    if (drag.hasMoved) {
      view.time.show(drag.time - (right / timeline.width) * view.time.size, view.time.size);
      view.rows.show(drag.row - (down / timeline.nodes.height) * view.rows.size, view.rows.size);
      timeline.redraw();
    }
  });
  canvas.addEventListener('pointerup', event => {
    const { job } = pointed(timeline, event);
    if (job && !drag?.hasMoved) report.select(job);
  });
  canvas.addEventListener('lostpointercapture', () => { drag = null; });
  canvas.addEventListener('pointerleave', () => { byId('tip').hidden = true; });
  canvas.addEventListener('wheel', event => {
    event.preventDefault();
    const { across, down } = pointed(timeline, event);
    const factor = Math.exp(clamp(event.deltaY || event.deltaX, -150, 150) / 400);
    if (event.shiftKey || event.offsetX < timeline.left) view.rows.zoom(factor, down);
    else view.time.zoom(factor, across);
    timeline.redraw();
  }, { passive: false });
}

function followKeysAndButtons(report) {
  const { timeline, timeline: { canvas, view } } = report;
  const zoom = factor => {
    view.time.zoom(factor, clamp((timeline.cursor - view.time.from) / view.time.size, 0, 1));
    timeline.redraw();
  };
  const step = by => report.goTo(clamp(timeline.cursor + (by * view.time.size) / 100, 0, report.model.length));
  const keys = { ArrowLeft: () => step(-1), ArrowRight: () => step(1), '+': () => zoom(0.5), '-': () => zoom(2) };
  canvas.addEventListener('keydown', event => keys[event.key]?.());
  byId('zoom-in').addEventListener('click', keys['+']);
  byId('zoom-out').addEventListener('click', keys['-']);
  byId('zoom-all').addEventListener('click', () => {
    view.rows.zoom(Infinity);
    zoom(Infinity);
  });
}
