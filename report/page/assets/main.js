// Wires the controls to the diagram and the panel.

let diagram;

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';
  drawLegend(byId('legend'), readPalette());
  diagram?.draw();
}

function select(e) {
  if (!(e >= 0)) return;
  diagram.select(e);
  showSelection(diagram.run, e);
}

function step(direction) {
  const { run } = diagram;
  let e = (direction < 0 ? run.inputOf(diagram.selected) : diagram.selected) + direction;
  while (e >= 0 && e < run.length && !run.isStop(e)) e += direction;
  if (e < run.length) select(e);
}

function stepStory(direction) {
  const events = diagram.run.told.map(line => line.Events[0]).sort((a, b) => a - b);
  select(direction > 0 ? events.find(e => e > diagram.selected) : events.findLast(e => e < diagram.selected));
}

// stepToCause goes to the handler that sent the selected message, or that set the selected timer.
function stepToCause() {
  const { run, selected } = diagram, input = run.inputOf(selected);
  const cause = run.Kind[selected] === SENT ? selected : run.cause(input);
  if (cause >= 0) select(run.inputOf(cause));
}

// The actions, by the id of their button, with their keys.
const actions = {
  'back': [['ArrowLeft'], shift => (shift ? stepStory : step)(-1)],
  'forward': [['ArrowRight'], shift => (shift ? stepStory : step)(1)],
  'cause': [['c'], stepToCause],
  'zoom-in': [['+', '='], () => diagram.zoom(1.6)],
  'zoom-out': [['-', '_'], () => diagram.zoom(1 / 1.6)],
  'fit': [['0'], () => diagram.frame(0, diagram.run.length - 1)],
  'home': [['f'], () => {
    const { run } = diagram, [first, last] = run.storySpan();
    diagram.frame(first, last);
    select(!run.told.length ? 0 : run.culprit >= first ? run.culprit : last);
  }],
  'true-time': [['t'], () => {
    const on = byId('true-time').getAttribute('aria-pressed') !== 'true';
    byId('true-time').setAttribute('aria-pressed', on);
    diagram.setTrueTime(on);
  }],
  'theme': [['d'], () => setTheme(document.documentElement.dataset.theme !== 'dark')],
  'open-keys': [['?'], () => byId('keys').showModal()],
  'open-history': [['h'], () => {
    if (!diagram.run.History) return;
    byId('history').showModal();
    byId('history').querySelector('iframe').srcdoc ||= diagram.run.History;
  }],
};

function listenToControls() {
  for (const [id, [, act]] of Object.entries(actions)) byId(id)?.addEventListener('click', event => act(event.shiftKey));
  document.addEventListener('keydown', event => {
    const action = Object.values(actions).find(([keys]) => keys.includes(event.key));
    if (!action || event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return;
    event.preventDefault();
    action[1](event.shiftKey);
  });
}

function listenToPointer(canvas) {
  let drag = null;
  canvas.addEventListener('pointerdown', event => {
    drag = { x: event.clientX, moved: false };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener('pointermove', event => {
    if (!drag || (!drag.moved && Math.abs(event.clientX - drag.x) < 4)) return;
    diagram.pan(drag.x - event.clientX);
    drag = { x: event.clientX, moved: true };
  });
  canvas.addEventListener('pointerup', event => {
    if (drag && !drag.moved) select(diagram.pick(event.offsetX, event.offsetY));
    drag = null;
  });
  canvas.addEventListener('pointercancel', () => { drag = null; });
  canvas.addEventListener('wheel', event => {
    event.preventDefault();
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) diagram.pan(event.deltaX || event.deltaY);
    else diagram.zoom(Math.exp(-event.deltaY / 400), event.offsetX);
  }, { passive: false });
}

async function start() {
  const prefersDark = matchMedia('(prefers-color-scheme: dark)');
  prefersDark.addEventListener('change', () => setTheme(prefersDark.matches));
  setTheme(prefersDark.matches);
  const run = new Run(await unpack(byId('data').textContent));
  showHeading(run);
  showStory(run, select);
  if (!run.length) return;
  diagram = new Diagram(byId('diagram'), run);
  showTypes(run, () => diagram.draw());
  diagram.resize();
  actions.home[1]();
  new ResizeObserver(() => diagram.resize()).observe(byId('stage'));
  listenToControls();
  listenToPointer(byId('diagram'));
}

start();
