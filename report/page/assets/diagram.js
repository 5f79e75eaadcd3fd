// The space-time diagram: time runs to the right, with a lane for each node and client.

const GUTTER = 76, AXIS = 22, FAULT_ROW = 19, MOST_ARROWS = 3000;

class Diagram {
  constructor(canvas, run) {
    Object.assign(this, { canvas, run, selected: -1, arrows: [], numbers: [], labels: [] });
    this.x = run.positions(false);
    this.markUnusualRoles();
    this.gatherBars();
  }

  // markUnusualRoles sets apart roles such as a candidate's from the one in which nodes begin.
  markUnusualRoles() {
    const bands = this.run.Lanes.filter(lane => !lane.Client).flatMap(lane => lane.Bands).filter(band => !band.Leads && band.Role);
    const usual = bands.reduce((first, band) => (band.From < first.From ? band : first), bands[0])?.Role;
    for (const band of bands) band.unusual = band.Role !== usual;
  }

  // gatherBars sorts the faults that have a row, and the overflows that stand for the rest, into rows.
  gatherBars() {
    const { Faults, Overflows } = this.run, overflowRow = Overflows[0]?.Row;
    const overflows = Overflows.map(bar => ({ ...bar, Lasts: true, Text: `${bar.Count} more fault${bar.Count > 1 ? 's' : ''}` }));
    this.rows = [];
    for (const bar of [...Faults.filter(fault => fault.Row !== overflowRow), ...overflows]) (this.rows[bar.Row] ??= []).push(bar);
    this.top = AXIS + this.rows.length * FAULT_ROW + 6;
  }

  // resize lays the lanes out in the room that there is.
  resize() {
    const stage = this.canvas.parentElement, shares = this.run.Lanes.map(lane => (lane.Client ? 0.7 : 1));
    const total = shares.reduce((a, b) => a + b, 0), unit = Math.max(34, (stage.clientHeight - this.top - 4) / total);
    let edge = this.top;
    this.laneY = shares.map(share => (edge += share * unit) - share * unit / 2);
    this.unit = unit;
    this.height = Math.floor(edge + 4);
    this.canvas.style.height = `${this.height}px`;
    this.width = stage.clientWidth;
    if (this.to > this.from) this.paint();
  }

  setTrueTime(on) {
    const first = firstAtLeast(this.x, this.from), last = firstAtLeast(this.x, this.to) - 1;
    this.x = this.run.positions(on);
    this.frame(Math.min(first, this.run.length - 1), Math.max(last, 0));
  }

  show(from, to) {
    const whole = this.x.at(-1) + 4, span = Math.min(Math.max(to - from, 1e-3), 1.2 * whole + 20);
    this.from = Math.min(Math.max((from + to - span) / 2, -span / 2), whole - span / 2);
    this.to = this.from + span;
    this.canvas.dataset.view = `${this.from} ${this.to}`;
    this.draw();
  }

  frame(first, last) {
    const margin = Math.abs(this.x[last] - this.x[first]) * 0.02 || 1;
    this.show(this.x[first] - margin, this.x[last] + 2 * margin);
  }

  zoom(factor, pixel) {
    const selected = this.px(this.selected), visible = selected > GUTTER && selected < this.width;
    const fixed = this.unpx(pixel ?? (visible ? selected : (GUTTER + this.width) / 2));
    this.show(fixed - (fixed - this.from) / factor, fixed + (this.to - fixed) / factor);
  }

  pan(pixels) {
    const by = this.unpx(pixels) - this.unpx(0);
    this.show(this.from + by, this.to + by);
  }

  select(e) {
    this.selected = e;
    const pixel = this.px(e);
    if (pixel < GUTTER + 8 || pixel > this.width - 8) this.pan(pixel - (GUTTER + this.width) / 2); else this.draw();
  }

  px(e) { return GUTTER + (this.x[e] - this.from) / (this.to - this.from) * (this.width - GUTTER); }
  unpx(pixel) { return this.from + (pixel - GUTTER) / (this.width - GUTTER) * (this.to - this.from); }

  // stretch returns the visible pixels between two events, or nothing. The second may be past the end, or -1 for that.
  stretch(from, to) {
    const x1 = this.px(from), x2 = to < 0 || to >= this.run.length ? this.width + 9 : this.px(to);
    return x2 >= GUTTER && x1 <= this.width ? [Math.max(x1, GUTTER - 4), Math.min(x2, this.width + 9)] : null;
  }

  // draw repaints once before the next frame.
  draw() {
    this.pending ||= requestAnimationFrame(() => {
      this.pending = 0;
      this.paint();
    });
  }

  paint() {
    const pen = sharpen(this.canvas, this.width, this.height), palette = readPalette();
    this.paintAxis(pen, palette);
    this.paintBars(pen, palette);
    this.paintShades(pen, palette);
    this.eachBand((lane, band, x1, x2, y) => (lane.Client ? drawOperation : drawBand)(pen, palette, band, x1, x2, y));
    this.paintPauses(pen, palette);
    this.paintMessages(pen, palette);
    this.paintStory(pen, palette);
    this.eachBand((lane, band, x1, x2, y, covered) => {
      const from = Math.max(x1, GUTTER), to = Math.min(x2, covered, this.width);
      if (to - from >= 14) labelBand(pen, palette, band, ...this.clearing(from, to, y), y, lane.Client);
    });
    this.paintNames(pen, palette);
    document.body.dataset.ready = 'true';
  }

  // clearing returns the first part of a stretch that is free of the story's numbers and long enough for a label, or else the longest.
  clearing(x1, x2, y) {
    const marks = this.numbers.filter(one => one.y === y && one.x > x1 - 12 && one.x < x2 + 12).map(one => one.x).sort((a, b) => a - b);
    const gaps = [x1 - 8, ...marks].map((from, i) => [from + 13, (marks[i] ?? x2 + 10) - 13]);
    return gaps.find(([from, to]) => to - from > 150) ?? gaps.sort((a, b) => (b[1] - b[0]) - (a[1] - a[0]))[0];
  }

  // eachBand visits the bands in view, each with the pixel at which the next begins: a client's operations can overlap.
  eachBand(paint) {
    this.run.Lanes.forEach((lane, place) => {
      const visible = [];
      for (const band of lane.Bands) {
        const stretch = this.stretch(band.From, band.To), before = visible.at(-1)?.stretch[1] ?? -Infinity;
        if (stretch && Math.abs(stretch[1] - before) >= 0.5) visible.push({ band, stretch });
      }
      visible.forEach(({ band, stretch }, i) => paint(lane, band, ...stretch, this.laneY[place], visible[i + 1]?.stretch[0] ?? Infinity));
    });
  }

  paintAxis(pen, palette) {
    const { run } = this, last = Math.min(firstAtLeast(this.x, this.to), run.length - 1);
    const span = run.At[last] - run.At[Math.min(firstAtLeast(this.x, this.from), last)];
    pen.font = font(11);
    pen.fillStyle = palette.muted;
    pen.strokeStyle = palette.rule;
    pen.beginPath();
    for (let pixel = GUTTER + 4; pixel < this.width - 50;) {
      const e = firstAtLeast(this.x, this.unpx(pixel));
      if (e >= run.length) break;
      pixel = Math.round(this.px(e)) + 0.5;
      if (pixel < this.width - 50) pen.fillText(run.clock(e, span < 3e7 ? 6 : 3), pixel + 4, 12);
      segment(pen, pixel, 6, pixel, AXIS - 3);
      pixel += 104;
    }
    for (const y of this.laneY) segment(pen, GUTTER, Math.round(y) + 0.5, this.width, Math.round(y) + 0.5);
    pen.stroke();
  }

  // paintBars names each fault above the lanes. A name may reach past its own bar, but never the next one.
  paintBars(pen, palette) {
    this.labels = [];
    pen.font = font(11);
    for (const row of this.rows) {
      row.forEach((bar, i) => {
        const stretch = this.stretch(bar.From, bar.To);
        if (!stretch) return;
        const [x1, x2] = stretch, y = AXIS + bar.Row * FAULT_ROW;
        const end = Math.min(row[i + 1] ? this.px(row[i + 1].From) : Infinity, this.width);
        fillBox(pen, [x1, y, Math.max(x2 - x1 - 1, 3), FAULT_ROW - 3], palette['fault-fill'], bar.Lasts ? 0.3 : 1, 2);
        const width = fitText(pen, [bar.Text], x1 + 14, y + 8.5, end - x1 - 26, palette.ink, true);
        this.labels.push({ bar, x1, x2: Math.max(x2, x1 + (width ? 14 + width : 3)) });
      });
    }
  }

  // paintShades shades the lanes that faults act on, and ties them to their bars.
  paintShades(pen, palette) {
    const shaded = new Path2D(), ties = new Path2D();
    for (const fault of this.run.Faults) {
      const stretch = this.stretch(fault.From, fault.To);
      if (!stretch) continue;
      const [x1, x2] = stretch, y = AXIS + fault.Row * FAULT_ROW;
      for (const lane of fault.Lanes) {
        shaded.rect(x1, this.laneY[lane] - 15, Math.max(x2 - x1, 2), 30);
        for (const x of fault.Ends ? stretch : [x1]) segment(ties, x, y + FAULT_ROW - 3, x, this.laneY[lane] + 15);
      }
    }
    pen.save();
    pen.globalCompositeOperation = 'destination-over';
    pen.globalAlpha = 0.35;
    pen.strokeStyle = pen.fillStyle = palette['fault-fill'];
    pen.stroke(ties);
    pen.fill(shaded);
    pen.restore();
  }

  paintPauses(pen, palette) {
    for (const fault of this.run.Faults.filter(one => one.Kind === 'pause')) {
      const stretch = this.stretch(fault.From, fault.To);
      for (const lane of stretch ? fault.Lanes : []) {
        hatch(pen, [stretch[0], this.laneY[lane] - 15, stretch[1] - stretch[0], 30], `${palette.fault}66`, true);
      }
    }
  }

  // ends returns where a message's arrow begins and ends. One that never arrives stops short.
  ends(send) {
    const { run } = this, arrival = run.arrival[send], from = this.laneY[run.Node[send]], to = this.laneY[run.Peer[send]];
    const side = Math.sign(to - from), x1 = this.px(send), y1 = from + 9 * side, y2 = to - 10 * side;
    if (arrival >= 0) return [x1, y1, this.px(arrival), y2];
    const late = run.Fate[send] === DELAYED;
    return [x1, y1, late ? Math.max(this.px(run.length - 1), x1 + 9) : x1 + 9, y1 + side * Math.max(this.unit * 0.62 - 14, 9)];
  }

  paintMessages(pen, palette) {
    const { run, x } = this, chosen = run.sendOf(this.selected), usual = [], bold = [];
    for (const send of run.sends) {
      if (x[send] > this.to) break;
      const last = run.arrival[send] >= 0 ? run.arrival[send] : run.Fate[send] === DELAYED ? run.length - 1 : send;
      if (x[last] < this.from || run.hidden.has(run.Type[send]) || run.Node[send] === run.Peer[send]) continue;
      (run.highlighted.has(send) || send === chosen ? bold : usual).push(send);
    }
    // Past some thousands, arrows are only a texture, and a sample gives the same.
    const stride = Math.ceil(usual.length / MOST_ARROWS), opacity = Math.min(1, Math.max(0.3, 260 / usual.length));
    this.arrows = [...usual.filter((_, i) => i % stride === 0), ...bold].map(send => ({ send, ends: this.ends(send) }));
    for (const { send, ends } of this.arrows) {
      const arrival = run.arrival[send], highlighted = run.highlighted.has(send), look = lookOf(palette, run.Fate[send], highlighted);
      look.crossed ||= run.Kind[arrival] === MISSED;
      if (send === chosen) Object.assign(look, { colour: palette.chosen, width: 2.8 });
      pen.globalAlpha = highlighted || send === chosen ? 1 : opacity;
      drawArrow(pen, ends, look);
    }
    pen.globalAlpha = 1;
    this.labelMessages(pen, palette, [...bold.filter(send => send === chosen), ...bold, ...(usual.length < 60 ? usual : [])]);
  }

  // labelMessages names as many arrows as have room for it.
  labelMessages(pen, palette, sends) {
    const { run } = this, taken = [];
    for (const send of sends) {
      const [x1, y1, x2, y2] = this.ends(send), text = run.type(send).slice(0, 24), bold = run.highlighted.has(send);
      pen.font = font(10, bold ? 600 : 400);
      const y = y1 + Math.sign(y2 - y1) * Math.min(Math.abs(y2 - y1) / 2, this.unit / 2 - 9), width = pen.measureText(text).width + 4;
      const x = x1 + (x2 - x1) * (y - y1) / (y2 - y1) - width / 2;
      const collides = box => Math.abs(box[1] + 6 - y) < 12 && x < box[0] + box[2] + 3 && box[0] < x + width + 3;
      if (x < GUTTER || x + width > this.width || taken.some(collides)) continue;
      taken.push([x, y - 6, width, 12]);
      fillBox(pen, taken.at(-1), palette.paper, 0.88, 3);
      fitText(pen, [text], x + 2, y + 0.5, width, run.Fate[send] & ALTERED ? palette.lie : bold ? palette.ink : palette.muted);
    }
  }

  paintStory(pen, palette) {
    const { run } = this;
    for (const [e, colour, dash] of [[run.culprit, palette.alarm, []], [this.selected, palette.chosen, [3, 3]]]) {
      if (e < 0 || (dash.length && e === run.culprit)) continue;
      pen.strokeStyle = colour;
      pen.lineWidth = 1.2;
      pen.setLineDash(dash);
      pen.beginPath();
      segment(pen, this.px(e), AXIS - 2, this.px(e), this.height);
      pen.stroke();
    }
    pen.setLineDash([]);
    this.numbers = [];
    for (const line of run.told) {
      const e = line.Events[0], fault = run.Faults.find(one => one.From === e);
      const y = fault ? AXIS + fault.Row * FAULT_ROW + 8 : this.laneY[run.Node[e]] ?? this.top;
      let x = fault && this.stretch(e, fault.To) ? Math.max(this.px(e), GUTTER + 10) : this.px(e);
      while (this.numbers.some(other => Math.abs(other.y - y) < 9 && Math.abs(other.x - x) < 19)) x += 4;
      this.numbers.push({ e, x, y });
      drawNumber(pen, palette, line.number, line.Breaks, x, y);
    }
  }

  paintNames(pen, palette) {
    fillBox(pen, [0, 0, GUTTER - 2, this.height], palette.paper);
    this.run.Lanes.forEach((lane, place) => {
      const y = this.laneY[place];
      pen.font = font(14, lane.Client ? 400 : 700);
      fitText(pen, [lane.Name], 18, lane.Byzantine ? y - 6 : y, GUTTER, lane.Byzantine ? palette.lie : palette.ink);
      pen.font = font(10);
      if (lane.Byzantine) fitText(pen, [lane.Twin ? 'twin' : 'Byzantine'], 18, y + 8, GUTTER, palette.lie);
    });
  }

  // pick returns the event at a point: a number of the story, a message, a fault or a step of that lane; or -1.
  pick(x, y) {
    const { run } = this, number = this.numbers.findLast(one => Math.hypot(one.x - x, one.y - y) < 11);
    if (number) return number.e;
    let best = -1, least = 7;
    for (const { send, ends: [x1, y1, x2, y2] } of this.arrows) {
      const along = Math.min(1, Math.max(0, ((x - x1) * (x2 - x1) + (y - y1) * (y2 - y1)) / ((x2 - x1) ** 2 + (y2 - y1) ** 2)));
      const distance = Math.hypot(x1 + along * (x2 - x1) - x, y1 + along * (y2 - y1) - y) - (run.highlighted.has(send) ? 2 : 0);
      if (distance < least) [best, least] = [run.arrival[send] >= 0 ? run.arrival[send] : send, distance];
    }
    if (best >= 0) return best;
    const here = Math.min(firstAtLeast(this.x, this.unpx(x)), run.length - 1), lane = this.laneY.findIndex(at => Math.abs(at - y) < 15);
    if (y < this.top) {
      const row = Math.floor((y - AXIS) / FAULT_ROW);
      return this.labels.findLast(({ bar, x1, x2 }) => bar.Row === row && x1 <= x && x <= x2)?.bar.From ?? -1;
    }
    for (let e = here; lane >= 0 && e >= 0; e--) if (run.Node[e] === lane && run.isStop(e)) return e;
    return -1;
  }
}
