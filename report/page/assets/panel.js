// The words beside the diagram. Whatever comes from the run is added as a text node.

const byId = id => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function showHeading(run) {
  byId('verdict').textContent = byId('verdict').className = run.Verdict;
  byId('headline').textContent = run.Headline;
  byId('about').textContent = `${run.Target} · ${run.About}`;
  byId('notice').textContent = run.Notice;
  byId('notice').hidden = !run.Notice;
  byId('open-history').hidden = !run.History;
  byId('home').hidden = byId('story-part').hidden = !run.Story.length;
}

function showStory(run, select) {
  for (const line of run.Story) {
    const number = line.number ? element('span', 'number', line.number) : element('span', '');
    const look = line.Breaks ? 'breaks' : line.Time ? '' : 'aside';
    line.item = element('li', look, number, element('time', '', line.Time), element('span', '', line.Text));
    if (line.Events.length) {
      line.item.classList.add('told');
      line.item.addEventListener('click', () => select(line.Events[0]));
    }
    byId('story').append(line.item);
  }
}

function showTypes(run, changed) {
  for (const [type, count] of [...run.types].sort((a, b) => b[1] - a[1])) {
    const button = element('button', '', run.Texts[type]);
    button.title = `${count} messages. Click to hide or show them; with Shift, all others.`;
    button.dataset.type = type;
    button.setAttribute('aria-pressed', true);
    button.addEventListener('click', ({ shiftKey }) => {
      if (shiftKey) run.hidden = new Set(run.hidden.size ? [] : [...run.types.keys()].filter(other => other !== type));
      else if (!run.hidden.delete(type)) run.hidden.add(type);
      for (const one of byId('types').children) one.setAttribute('aria-pressed', !run.hidden.has(Number(one.dataset.type)));
      changed();
    });
    byId('types').append(button);
  }
}

function fateOf(run, send) {
  const names = [
    [DROPPED, 'dropped'], [CUT, 'cut off'], [DUPLICATED, 'a duplicate'], [DELAYED, 'delayed'],
    [ALTERED, `altered: ${run.Texts[run.Note[send]]}`],
  ];
  return names.filter(([bit]) => run.Fate[send] & bit).map(([, name]) => name).join('; ');
}

function describeMessage(run, e) {
  const send = run.sendOf(e), arrival = send >= 0 ? run.arrival[send] : e, times = [];
  const [from, to] = e === send ? [run.Node[e], run.Peer[e]] : [run.Peer[e], run.Node[e]];
  if (send >= 0) times.push(`sent at ${run.clock(send)}`);
  if (arrival >= 0) times.push(`${run.Kind[arrival] === MISSED ? 'finds the node down' : 'received'} at ${run.clock(arrival)}`);
  const title = `${run.type(e)} ${run.name(from)} → ${run.name(to)}`;
  return [
    element('p', '', element('strong', '', title), ' ', element('span', 'aside', times.join(', '))),
    element('code', '', run.text(e)),
    element('p', 'odd', send >= 0 ? fateOf(run, send) : ''),
  ];
}

function describeDeed(run, e) {
  const name = run.name(run.Node[e]);
  switch (run.Kind[e]) {
    case SENT:
      return `${name} sends ${run.type(e)} to ${run.name(run.Peer[e])}: ${run.text(e)}${run.Fate[e] ? ` [${fateOf(run, e)}]` : ''}`;
    case INVOKE: return `${name} begins ${run.text(e)}`;
    case RETURN: return `${name} completes ${run.text(e)}`;
    case STATE: return `${name} has this state`;
    case LOG: return `${name} logs: ${run.text(e)}`;
    default: return `${name} ${run.text(e)}`.trim();
  }
}

function showSelection(run, e) {
  const MOST_EFFECTS = 40, input = run.Kind[e] === SENT ? e : run.inputOf(e), effects = run.effects(input);
  const isMessage = run.Kind[input] === SENT || run.isArrival(input);
  const items = effects.slice(0, MOST_EFFECTS).map(effect => element('li', '', describeDeed(run, effect)));
  if (effects.length > MOST_EFFECTS) items.push(element('li', 'aside', `and ${effects.length - MOST_EFFECTS} more`));
  byId('moment').replaceChildren(`Step ${run.Step[e].toLocaleString('en')} at `, element('time', '', run.clock(e)));
  byId('selection').replaceChildren(
    ...(isMessage ? describeMessage(run, input) : [element('strong', '', describeDeed(run, input))]), element('ul', '', ...items));
  showStates(run, input, run.endOfStep(e));
  showFaults(run.inForce(run.endOfStep(e)));
  const current = run.Story.findLast(line => line.Time && line.Events.includes(e));
  for (const line of run.Story) line.item.toggleAttribute('aria-current', line === current);
  if (!current) return;
  const part = byId('story-part'), frame = part.getBoundingClientRect(), item = current.item.getBoundingClientRect();
  part.scrollTop += Math.max(0, item.bottom + 40 - frame.bottom) + Math.min(0, item.top - 8 - frame.top);
}

// showFaults names the faults in force, of which some may have no bar of their own.
function showFaults(faults) {
  const MOST_FAULTS = 100, names = faults.slice(0, MOST_FAULTS).map(fault => fault.Text);
  if (faults.length > MOST_FAULTS) names.push(`and ${faults.length - MOST_FAULTS} more`);
  byId('in-force').textContent = names.length ? `In force: ${names.join(' · ')}` : '';
}

// valueCell shows a field's items, each in an element of its own, so that a list breaks only between them.
function valueCell(items, earlierItems) {
  const LONGEST_UNBROKEN = 15, value = items.join(', ');
  const cell = element('td', '');
  cell.classList.toggle('changed', value !== earlierItems.join(', '));
  cell.classList.toggle('short', value.length <= LONGEST_UNBROKEN);
  items.forEach((item, i) => cell.append(element('span', '', i + 1 < items.length ? `${item},` : item), ' '));
  return cell;
}

// showStates tabulates every node as it has last described itself by the end of a step, and marks what the step has changed.
function showStates(run, first, last) {
  const nodes = [...run.Lanes.keys()].filter(lane => !run.Lanes[lane].Client).map(lane => {
    const band = run.band(lane, last), described = run.state(lane, last);
    const observed = new Map();
    if (band?.Role) observed.set('role', [band.Role]);
    if (band?.Epoch) observed.set('in', [band.Epoch]);
    const [now, was] = described.size ? [described, run.state(lane, first - 1)] : [observed, observed];
    return { lane, down: band?.Down, now, was };
  });
  const names = [...new Set(nodes.flatMap(node => [...node.now.keys()]))];
  byId('states').replaceChildren(
    element('thead', '', element('tr', '', element('th', ''), ...names.map(name => element('th', '', name)))),
    element('tbody', '', ...nodes.map(({ lane, down, now, was }) => element('tr', down ? 'down' : '',
      element('th', '', run.name(lane) + (down ? ' (down)' : '')),
      ...names.map(name => valueCell(now.get(name) ?? [], was.get(name) ?? []))))));
}
