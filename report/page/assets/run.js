// The run, as data.go wrote it. An event is its place in the columns.

// trace.EventKind and trace.Fate.
const [SENT, RECEIVED, MISSED, TIMER, CALL, OBSERVED, LOG, STATE, FAULT, HEAL, INVOKE, RETURN, ABANDON, CALM, FAIL] =
  Array.from({ length: 15 }, (_, i) => i + 1);
const [DROPPED, CUT, DUPLICATED, DELAYED, ALTERED] = [1, 2, 4, 8, 16];

async function unpack(base64) {
  const letters = atob(base64), bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

// firstAtLeast returns the first place in a rising list whose value is at least the given one.
function firstAtLeast(list, value) {
  let low = 0, high = list.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle] < value) low = middle + 1; else high = middle;
  }
  return low;
}

class Run {
  constructor(data) {
    Object.assign(this, data);
    for (const column of ['Kind', 'Step', 'At', 'Story', 'Faults', 'Overflows', 'Causes']) this[column] ??= [];
    this.length = this.Kind.length;
    this.sends = [];
    this.arrival = new Int32Array(this.length).fill(-1);
    this.states = this.Lanes.map(() => ({ events: [], starts: [] }));
    this.types = new Map(); // how many messages have each
    this.hidden = new Set();
    for (let e = 0, start = 0; e < this.length; e++) {
      if (e > 0) {
        this.Step[e] += this.Step[e - 1];
        this.At[e] += this.At[e - 1];
      }
      if (this.Kind[e] === SENT && this.Peer[e] >= 0) {
        this.sends.push(e);
        this.types.set(this.Type[e], (this.types.get(this.Type[e]) ?? 0) + 1);
      } else if (this.isArrival(e) && this.cause(e) >= 0) {
        this.arrival[this.cause(e)] = e;
      } else if (this.Kind[e] === STATE) {
        this.states[this.Node[e]]?.events.push(e);
        this.states[this.Node[e]]?.starts.push(start);
        for (let field = 0; field < this.Type[e]; field++) start = this.endOfField(start);
      }
    }
    this.findHighlights();
  }

  // findHighlights numbers the story's lines, and collects the messages that it tells of or that led to the violation.
  findHighlights() {
    this.told = this.Story.filter(line => line.Time && line.Events.length);
    this.told.forEach((line, i) => { line.number = i + 1; });
    this.culprit = this.told.findLast(line => line.Breaks)?.Events.at(-1) ?? -1;
    this.highlighted = new Set(this.Causes.filter(e => this.Kind[e] === SENT));
    for (const e of this.Story.flatMap(line => line.Events)) {
      const send = this.Kind[e] === SENT ? e : this.sendOf(this.inputOf(e));
      if (send >= 0) this.highlighted.add(send);
    }
  }

  cause(e) { return this.Cause[e] ? e - this.Cause[e] : -1; }
  text(e) { return this.Texts[this.Text[e]]; }
  type(e) { return this.Texts[this.Type[e]]; }
  name(lane) { return this.Lanes[lane]?.Name ?? ''; }
  isArrival(e) { return this.Kind[e] === RECEIVED || this.Kind[e] === MISSED; }

  // sendOf returns the sending of the message that an event sends or receives, or -1.
  sendOf(e) { return this.Kind[e] === SENT ? e : this.isArrival(e) ? this.cause(e) : -1; }

  // inputOf returns the event whose handler made an observation or a send; any other event is its own.
  inputOf(e) {
    const made = [SENT, OBSERVED, LOG, STATE, RETURN, FAIL].includes(this.Kind[e]), cause = this.cause(e);
    return made && cause >= 0 && this.Node[cause] === this.Node[e] ? cause : e;
  }

  // isStop reports whether stepping stops at an event.
  isStop(e) {
    return this.isArrival(e) ? !this.hidden.has(this.Type[e]) : [TIMER, CALL, FAULT, HEAL, INVOKE, CALM].includes(this.Kind[e]);
  }

  // endOfStep returns the last event of the same step, short of the next input.
  endOfStep(e) {
    let end = e;
    while (this.Step[end + 1] === this.Step[e] && this.At[end + 1] === this.At[e] && !this.isArrival(end + 1)) end++;
    return end;
  }

  // effects returns what the handler of an input did, also after waiting for its disk; or what a fault made nodes do.
  effects(input) {
    const found = [];
    for (let e = input + 1; e < Math.min(this.length, input + 20000); e++) {
      const made = this.inputOf(e) === input || this.Kind[input] === FAULT && this.Kind[e] === OBSERVED;
      if (this.cause(e) === input && this.Kind[e] !== STATE && made) found.push(e);
    }
    return found;
  }

  // endOfField returns where the next field begins in Values. A field is its name, its number of items, and those.
  endOfField(start) { return start + 2 + this.Values[start + 1]; }

  // state returns the items of each field that a lane had described by an event, and no fields if it has crashed since.
  state(lane, e) {
    const { events, starts } = this.states[lane], i = firstAtLeast(events, e + 1) - 1, fields = new Map();
    if (this.Lanes[lane].Bands.some(band => band.Down && events[i] < band.From && band.From <= e)) return fields;
    if (i < 0) return fields;
    let start = starts[i];
    for (let field = 0; field < this.Type[events[i]]; field++) {
      const end = this.endOfField(start);
      const items = this.Values.slice(start + 2, end).map(item => this.Texts[item]);
      fields.set(this.Texts[this.Values[start]], items);
      start = end;
    }
    return fields;
  }

  // inForce returns the lasting faults that have begun by an event, and not yet ended.
  inForce(e) { return this.Faults.filter(fault => fault.From <= e && e < fault.To); }

  band(lane, e) { return this.Lanes[lane].Bands.findLast(band => band.From <= e); }

  clock(e, digits = 6) { return `${(Math.floor(this.At[e] / 10 ** (9 - digits)) / 10 ** digits).toFixed(digits)}s`; }

  // positions spreads the events along the axis. Unless that is true time, each instant gets about the same room,
  // a pause somewhat more, and what is highlighted enough to be read among the rest.
  positions(trueTime) {
    const x = new Float64Array(this.length);
    if (trueTime) return x.map((_, e) => this.At[e] / this.Timeout * 40);
    const roomy = new Set(this.told.map(line => this.At[line.Events[0]]));
    for (const send of this.highlighted) if (this.arrival[send] >= 0) roomy.add(this.At[this.arrival[send]]);
    const [first, last] = this.storySpan();
    let instants = 0;
    for (let e = first + 1; e <= last; e++) if (this.At[e] > this.At[e - 1]) instants++;
    const room = Math.min(300, Math.max(3, 2.5 * instants / Math.max(roomy.size, 1)));
    for (let e = 1; e < this.length; e++) {
      const pause = this.At[e] - this.At[e - 1];
      x[e] = x[e - 1] + (pause && (roomy.has(this.At[e]) ? room : 1) + Math.log1p(8 * pause / this.Timeout));
    }
    return x;
  }

  // storySpan returns the first and last events of the story, or with no story, of the run's beginning.
  storySpan() {
    const events = this.told.flatMap(line => line.Events);
    if (!events.length) return [0, Math.min(this.length - 1, 600)];
    const last = Math.max(...events), recent = events.filter(e => last - e < 12000);
    return [Math.min(...recent), last];
  }
}
