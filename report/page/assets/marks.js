// How things look. No meaning rests on colour alone: each kind has its own dash, shape or label.

function readPalette() {
  const style = getComputedStyle(document.documentElement), value = name => style.getPropertyValue(`--${name}`).trim();
  const names = ['paper', 'shade', 'rule', 'ink', 'muted', 'faint', 'alarm', 'fault', 'fault-fill', 'lie', 'chosen'];
  return { ...Object.fromEntries(names.map(name => [name, value(name)])), epochs: value('epochs').split(' ') };
}

const font = (size, weight = 400) => `${weight} ${size}px system-ui, sans-serif`;

// sharpen sizes a canvas for the screen's density, and returns its context.
function sharpen(canvas, width, height) {
  const density = window.devicePixelRatio, pen = canvas.getContext('2d');
  canvas.width = Math.round(width * density);
  canvas.height = Math.round(height * density);
  pen.setTransform(density, 0, 0, density, 0, 0);
  pen.textBaseline = 'middle';
  return pen;
}

function segment(pen, x1, y1, x2, y2) {
  pen.moveTo(x1, y1);
  pen.lineTo(x2, y2);
}

// lookOf says how a message is drawn.
function lookOf(palette, fate, highlighted) {
  const odd = (fate & ~CUT) !== 0;
  const plain = highlighted ? palette.ink : palette.faint;
  return {
    colour: fate & ALTERED ? palette.lie : fate & (DROPPED | DUPLICATED | DELAYED) ? palette.fault : plain,
    width: highlighted ? 1.9 : odd ? 1.1 : 0.7,
    dash: fate & (DROPPED | CUT) ? [4, 3] : fate & DUPLICATED ? [1.5, 2.5] : fate & DELAYED ? [10, 3] : [],
    wavy: (fate & ALTERED) !== 0, crossed: (fate & (DROPPED | CUT)) !== 0, heads: fate & DUPLICATED ? 2 : 1,
  };
}

function drawArrow(pen, [x1, y1, x2, y2], look) {
  const length = Math.hypot(x2 - x1, y2 - y1) || 1, dx = (x2 - x1) / length, dy = (y2 - y1) / length, size = 3 + 2.4 * look.width;
  pen.strokeStyle = pen.fillStyle = look.colour;
  pen.lineWidth = look.width;
  pen.setLineDash(length < 5000 ? look.dash : []);
  pen.beginPath();
  pen.moveTo(x1, y1);
  for (let along = 4, side = 2.5; look.wavy && along < Math.min(length - size, 5000); along += 4, side = -side) {
    pen.lineTo(x1 + dx * along - dy * side, y1 + dy * along + dx * side);
  }
  pen.lineTo(x2 - dx, y2 - dy);
  pen.stroke();
  pen.setLineDash([]);
  pen.beginPath();
  if (look.crossed) {
    const arm = size * 0.55;
    segment(pen, x2 - arm, y2 - arm, x2 + arm, y2 + arm);
    segment(pen, x2 - arm, y2 + arm, x2 + arm, y2 - arm);
    pen.stroke();
    return;
  }
  for (let head = 0; head < look.heads; head++) {
    const x = x2 - dx * size * head, y = y2 - dy * size * head;
    segment(pen, x, y, x - size * (dx - dy * 0.42), y - size * (dy + dx * 0.42));
    pen.lineTo(x - size * (dx + dy * 0.42), y - size * (dy - dx * 0.42));
  }
  pen.fill();
}

function fillBox(pen, [x, y, width, height], colour, alpha = 1, radius = 0) {
  pen.globalAlpha = alpha;
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
  pen.globalAlpha = 1;
}

function hatch(pen, [x, y, width, height], colour, upright = false) {
  pen.save();
  pen.beginPath();
  pen.rect(x, y, width, height);
  pen.clip();
  pen.beginPath();
  for (let at = x - height; at < x + width; at += upright ? 4 : 6) segment(pen, at, y + height, upright ? at : at + height, y);
  pen.strokeStyle = colour;
  pen.lineWidth = 1;
  pen.stroke();
  pen.restore();
}

// fitText writes the first of some texts that fits, or else the beginning of the last. It returns the width.
function fitText(pen, texts, x, y, room, colour, cut = false) {
  let text = texts.find(one => one && pen.measureText(one).width <= room);
  if (!text && cut && room > 30) {
    const last = texts.at(-1);
    text = `${last.slice(0, Math.floor(last.length * room / pen.measureText(last).width) - 2)}…`;
  }
  pen.fillStyle = colour;
  if (!text) return 0;
  pen.fillText(text, x, y);
  return pen.measureText(text).width;
}

// drawBand draws a stretch of a node's lane. Its colour is the epoch's; a leader's is solid and thick.
function drawBand(pen, palette, band, x1, x2, y) {
  const colour = band.Colour ? palette.epochs[(band.Colour - 1) % palette.epochs.length] : palette.muted;
  const height = band.Leads ? 20 : 16, box = [x1, y - height / 2, Math.max(x2 - x1 - 1, 0.7), height];
  fillBox(pen, box, palette.paper);
  if (band.Down) hatch(pen, box, palette.muted); else fillBox(pen, box, colour, band.Leads ? 1 : band.unusual ? 0.42 : 0.18, 2);
}

function drawOperation(pen, palette, band, x1, x2, y) {
  const box = [x1, y - 8, Math.max(x2 - x1, 1.5), 16];
  fillBox(pen, box, palette.paper, 1, 8);
  fillBox(pen, box, palette.muted, 0.22, 8);
}

function labelBand(pen, palette, band, x1, x2, y, isOperation) {
  pen.font = font(11, band.Leads ? 700 : 400);
  const epoch = [band.Epoch, band.Number];
  const texts = isOperation ? [band.Role] : band.Down ? ['down'] : [[band.Role, band.Epoch].filter(Boolean).join(' · '), ...epoch];
  if (band.Down && x2 - x1 > 32) fillBox(pen, [x1 - 2, y - 6, 35, 12], palette.paper);
  fitText(pen, texts, x1, y + 0.5, x2 - x1, band.Leads ? palette.paper : palette.ink, isOperation);
}

// drawNumber marks a line of the story: round, or square if it breaks the promise.
function drawNumber(pen, palette, number, breaks, x, y) {
  const half = breaks ? 11 : 9;
  fillBox(pen, [x - half - 1.5, y - half - 1.5, 2 * half + 3, 2 * half + 3], palette.paper, 1, breaks ? 3 : 12);
  fillBox(pen, [x - half, y - half, 2 * half, 2 * half], breaks ? palette.alarm : palette.ink, 1, breaks ? 2 : 12);
  pen.font = font(breaks ? 12 : 10, 700);
  pen.textAlign = 'center';
  pen.fillStyle = palette.paper;
  pen.fillText(number, x, y + 0.5);
  pen.textAlign = 'left';
}

function drawLegend(parent, palette) {
  const message = (fate, highlighted) => pen => drawArrow(pen, [2, 7, 35, 7], lookOf(palette, fate, highlighted));
  const band = fields => pen => drawBand(pen, palette, { Colour: 1, ...fields }, 0, 40, 7);
  parent.replaceChildren(...Object.entries({
    'message': message(0), 'in the story, or a cause': message(0, true), 'dropped': message(DROPPED), 'cut off': message(CUT),
    'duplicate': message(DUPLICATED), 'delayed': message(DELAYED), 'altered': message(ALTERED),
    'leads': band({ Leads: true }), 'down': band({ Down: true }),
    'under a fault': pen => fillBox(pen, [0, 0, 40, 14], palette['fault-fill'], 0.3),
  }).map(([name, draw]) => {
    const canvas = document.createElement('canvas');
    draw(sharpen(canvas, 40, 14));
    return element('span', '', canvas, name);
  }));
}
