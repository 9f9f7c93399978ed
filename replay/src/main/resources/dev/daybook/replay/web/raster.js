// Paints the jobs in view into pixels, which is far quicker than a canvas call for each job, and
// remembers whose each pixel is.

/** A colour as ImageData holds it, mixed with the paper's. */
function pixel(name, paperShare = 0) {
  const { r, g, b } = d3.rgb(d3.interpolateRgb(colour(name), colour('paper'))(paperShare));
  return new Uint32Array(Uint8Array.of(r, g, b, 255).buffer)[0];
}

/** The edges of an axis that is in view, which are plain numbers since a million jobs consult them. */
function spanOf(scale) {
  const [from, to] = scale.domain();
  return { from, to, size: to - from };
}

class Raster {
  constructor(model, x, y) {
    const [width, height] = [x, y].map(scale => Math.round(scale.range()[1] - scale.range()[0]));
    Object.assign(this, { model, width, height, time: spanOf(x), rows: spanOf(y) });
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.owners = new Int32Array(width * height).fill(-1);
    this.inks = Object.fromEntries(RESULTS.map(result =>
      [result, { solid: pixel(result), edge: pixel(result, 0.7), faint: pixel(result, 0.85) }]));
  }

  jobAt(x, y) {
    const isInside = x >= 0 && x < this.width && y >= 0 && y < this.height;
    return isInside ? this.model.jobs[this.owners[Math.floor(y) * this.width + Math.floor(x)]] : undefined;
  }

  /** Paints all jobs, faintly unless among those found. Returns the boxes with room for a name. */
  paint(found) {
    const roomy = [];
    const paintJob = (job, isFaint) => this.boxes(job, (left, top, right, bottom) => {
      this.fill(job, isFaint, left, top, right, bottom);
      if (!isFaint && right - left > 36 && bottom - top > 12) roomy.push({ job, left, top, right, bottom });
    });
    for (const result of RESULTS) {
      for (const job of this.model.jobs) if (job.result === result) paintJob(job, found !== null);
    }
    for (const job of found ?? []) paintJob(job, false);
    return roomy;
  }

  /** Visits a job's boxes that are in view. Each is at least one pixel. */
  boxes(job, visit) {
    const { time, rows, width, height } = this;
    if (job.finished < time.from || job.started > time.to) return;
    const [perSecond, perRow] = [width / time.size, height / rows.size];
    job.eachRun((start, stop) => {
      if (stop < time.from || start > time.to) return;
      const left = clamp(Math.round((start - time.from) * perSecond), 0, width - 1);
      const right = clamp(Math.round((stop - time.from) * perSecond), left + 1, width);
      const band = (from, to) => {
        if (to <= rows.from || from >= rows.to) return;
        const top = clamp(Math.round((from - rows.from) * perRow), 0, height - 1);
        visit(left, top, right, clamp(Math.round((to - rows.from) * perRow), top + 1, height));
      };
      const { blocks } = job;
      for (let i = 0; i < blocks.length; i += 4) {
        const begin = blocks[i], end = begin + blocks[i + 1], core = blocks[i + 2], cores = blocks[i + 3];
        if (cores === 0 || perRow < 2) {
          band(begin, end);
          continue;
        }
        for (let at = Math.max(begin, Math.floor(rows.from)); at < Math.min(end, rows.to); at++) {
          const across = this.model.rows[at].width;
          band(at + core / across, at + (core + cores) / across);
        }
      }
    });
  }

  fill(job, isFaint, left, top, right, bottom) {
    const { solid, edge, faint } = this.inks[job.result];
    const edgeX = right - left > 3 ? right - 1 : -1;
    const edgeY = bottom - top > 3 ? bottom - 1 : -1;
    for (let y = top; y < bottom; y++) {
      for (let x = left, at = y * this.width + left; x < right; x++, at++) {
        this.pixels[at] = isFaint ? faint : x === edgeX || y === edgeY ? edge : solid;
        this.owners[at] = job.index;
      }
    }
  }
}

function hatch(pen, tint) {
  const tile = Object.assign(element('canvas'), { width: 7, height: 7 }).getContext('2d');
  tile.fillStyle = colour(tint);
  for (let i = 0; i < 7; i++) tile.fillRect(tint === 'drained' ? i : 6 - i, i, 1, 1);
  tile.globalAlpha = 0.14;
  tile.fillRect(0, 0, 7, 7);
  return pen.createPattern(tile.canvas, 'repeat');
}

/** Draws jobs, their names and the nodes' outages on a canvas that covers the scales' ranges. */
function drawNodes(canvas, model, x, y, found) {
  const raster = new Raster(model, x, y);
  const roomy = raster.paint(found);
  const { width, height } = raster;
  const [left, top] = [x.range()[0], y.range()[0]];
  d3.select(canvas).attr('width', width * devicePixelRatio).attr('height', height * devicePixelRatio)
    .style('left', `${left}px`).style('top', `${top}px`).style('width', `${width}px`).style('height', `${height}px`)
    .style('background', 'var(--ground)');
  const painted = Object.assign(element('canvas'), { width, height });
  painted.getContext('2d').putImageData(raster.image, 0, 0);
  const pen = canvas.getContext('2d');
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { imageSmoothingEnabled: false, fillStyle: 'black', font: '11px system-ui', textBaseline: 'middle' });
  pen.drawImage(painted, 0, 0);
  for (const box of roomy) {
    const room = box.right - box.left - 6;
    pen.fillText(shorten(box.job.name, Math.floor(room / 6.3)), box.left + 4, (box.top + box.bottom) / 2, room);
  }

  pen.translate(-left, -top);
  const hatches = {};
  const [within, down] = [x, y].map(scale => scale.copy().clamp(true));
  for (const { kind, from, to, rows = NONE } of model.outages) {
    if (to <= raster.time.from || from > raster.time.to || from === to) continue;
    const across = Math.max(within(to) - within(from), 1);
    for (let i = 0, count; i < rows.length; i += count) {
      for (count = 1; rows[i + count] === rows[i] + count;) count++;
      const tall = down(rows[i] + count) - down(rows[i]);
      pen.fillStyle = tall < 4 ? colour(kind) : (hatches[kind] ??= hatch(pen, kind));
      if (tall > 0) pen.fillRect(within(from), down(rows[i]), across, Math.max(tall, 1));
    }
  }
  return raster;
}
