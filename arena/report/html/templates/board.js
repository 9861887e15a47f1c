"use strict";
// Draws any game's board, from the data of games/board.py. It knows no rule. Needs dom.js.

const CHANCE = -1;
const PIPS = { 1: "4", 2: "26", 3: "246", 4: "0268", 5: "02468", 6: "023568" }; // of a 3 by 3 square
const CARDS_A_LINE = 8; // on the table, at full size
const LINES = 3; // of such cards

const figure = (number) => String(Number(number.toFixed(6)));
const totalIn = ({ scores, earlier }, player) => (scores?.[player] ?? 0) + (earlier?.[player] ?? 0);

// The words that lead up to a frame's move.
function mover(players, { by, forced }) {
  if (by === CHANCE) return "Chance gives ";
  return forced ? `For ${players[by]}, the opening plays ` : `${players[by]} plays `;
}

function readPiece(shapes, number) {
  const [shape, text, colour, suit, hidden, ...pile] = shapes[number];
  return { shape, text, colour, suit, hidden, pile: pile.map((each) => readPiece(shapes, each)) };
}

// A frame's marks are lists of a part's number and a place's, by turns.
function readBoard(shapes, { board, played = [], involved = [], better = [], targets = [], movable = [] }) {
  const parts = board.map((number, part) => {
    const [form, ...places] = shapes[number];
    const [label, seat, width, columns, rows, text, look] = shapes[form];
    const pieces = places.map((each, place) => ({ ...readPiece(shapes, each), spot: `${part}-${place}` }));
    return { label, seat, width, columns, rows, text, look, places: pieces };
  });
  for (const [mark, spots] of Object.entries({ movable, cause: involved, placed: played, target: targets, better })) {
    for (let at = 0; at < spots.length; at += 2) {
      const piece = parts[spots[at]]?.places[spots[at + 1]];
      if (piece) piece.mark = `${piece.mark ?? ""} ${mark}`;
    }
  }
  return parts;
}

function sized(made, sizes) {
  for (const [name, value] of Object.entries(sizes)) made.style.setProperty(`--${name}`, value);
  return made;
}

function describe({ shape, text, colour, suit, hidden }) {
  if (hidden) return "face down";
  return [colour, text + suit, shape === "card" ? "" : shape].filter(Boolean).join(" ") || "empty";
}

function drawPiece(piece) {
  const { shape, text, colour, suit, hidden, mark = "" } = piece;
  const face = element("span", `${shape || "token"} ${hidden ? "back" : colour} ${mark}`);
  if (shape === "die" && Object.hasOwn(PIPS, text)) {
    face.append(...[..."012345678"].map((place) => element("u", PIPS[text].includes(place) ? "pip" : "")));
  } else if (text) face.append(sized(element("span", "", text), { letters: [...text].length }));
  if (piece.spot) face.dataset.spot = piece.spot;
  if (suit) face.dataset.suit = `${suit}\uFE0E`;
  face.setAttribute("role", "img");
  face.setAttribute("aria-label", describe(piece));
  return face;
}

function drawPlace(piece, name) {
  const { pile, hidden } = piece;
  if (!pile.length) return drawPiece(piece);
  const button = element("button", "pile", drawPiece(piece));
  if (pile.length > 1) button.append(element("i", "", String(pile.length)));
  button.type = "button";
  button.setAttribute("aria-expanded", false);
  button.setAttribute("aria-label", `${name}: ${describe(piece)}${hidden ? "" : ` on a pile of ${pile.length}`}`);
  const title = `${name}, from the top${hidden ? " (face down, out of play)" : ""}`;
  button.drawOpen = () => [element("b", "", title), element("div", "cards", ...pile.map(drawPiece))];
  return button;
}

function drawGrid({ places, width, columns, rows, label }) {
  const hasCards = places.some(({ shape }) => shape === "card");
  const grid = element("div", hasCards ? "layout" : "squares");
  const name = (text) => element("small", "", text);
  if (columns.length) grid.append(...[...(rows.length ? [""] : []), ...columns].map(name));
  places.forEach((piece, place) => {
    const [row, column] = [Math.floor(place / width), place % width];
    if (rows.length && !column) grid.append(name(rows[row]));
    const drawn = drawPlace(piece, (columns[column] ?? "") + (rows[row] ?? ""));
    grid.append(hasCards ? drawn : element("div", "square", drawn));
  });
  sized(grid, { columns: width, rows: places.length / width, tracks: width + Math.sign(rows.length) });
  return [...(label ? [element("p", "", label)] : []), element("div", "room", grid)];
}

function drawRow({ places, label, look }, kind) {
  const pieces = places.filter(({ shape }) => shape !== "gap").map((piece) => drawPlace(piece, label));
  const caption = label && look !== "growing" ? [element("small", "", label)] : [];
  return element("div", `cards ${kind} ${look}`, ...caption, ...pieces);
}

function drawPart(part, kind = "") {
  if (part.text) {
    const lines = part.text.split("\n").map((line) => line.length).sort((a, b) => a - b);
    // One long line may wrap, so that it does not make all the others small.
    return [sized(element("pre", part.look, part.text), { lines: lines.length, letters: lines[Math.floor((lines.length - 1) * 0.9)] || 1 })];
  }
  if (part.width) return drawGrid(part);
  return [part.places.length || part.look === "hand" ? drawRow(part, kind) : element("p", "", part.label)];
}

// The table's rows shrink until all of them fit.
function drawTable(parts) {
  const room = parts.some(({ width }) => width) ? 1 : LINES;
  const height = (scale) => parts.reduce((sum, { places, width, label }) => {
    const lines = Math.ceil(((places.length + (label ? 1 : 0)) * scale) / CARDS_A_LINE);
    return sum + (width ? 0 : places.length ? lines * scale : room / 10);
  }, 0);
  let scale = 1;
  while (scale > 0.3 && height(scale) > room) scale *= 0.9;
  return sized(element("div", "middle", ...parts.flatMap((part) => drawPart(part, "row"))), { scale });
}

function drawSeat(name, parts, isToMove) {
  const isBadge = ({ places, text }) => !places.length && !text;
  const badges = parts.filter((part) => isBadge(part) && part.label)
    .map(({ label, look }) => element("span", `badge ${look}`, label));
  if (isToMove) badges.push(element("span", "badge turn", "to move"));
  const held = parts.filter((part) => !isBadge(part)).flatMap((part) => drawPart(part));
  // A hand that has run out keeps its room, so that the table stays still.
  if (!held.length && parts.some(({ look }) => look === "hand")) held.push(element("div", "cards"));
  return element("div", "seat", element("div", "seat-name", element("b", "", name), ...badges), ...held);
}

const spotsIn = (numbers) => numbers.flatMap((part, at) => (at % 2 ? [] : [`${part}-${numbers[at + 1]}`]));

// From the first of two places to the second, over a board that is on the page.
function drawArrow(board, numbers) {
  const [from, to] = spotsIn(numbers).map((spot) => board.querySelector(`[data-spot="${spot}"]`)?.getBoundingClientRect());
  if (numbers.length !== 4 || !from || !to) return;
  const box = board.getBoundingClientRect();
  const [[x, y], [endX, endY]] = [from, to].map(({ left, top, width, height }) => [left + width / 2 - box.left, top + height / 2 - box.top]);
  const length = Math.hypot(endX - x, endY - y) - to.width / 2;
  board.append(sized(element("i", "arrow"), { x: `${x}px`, y: `${y}px`, length: `${length}px`, angle: `${Math.atan2(endY - y, endX - x)}rad` }));
}

// The players sit above and below the table. `own` is one who sits below, alone.
function drawBoard({ players, shapes }, frame, own) {
  const parts = readBoard(shapes, frame);
  const partsOf = (player) => parts.filter(({ seat }) => seat === player);
  const side = (seated) => {
    const longest = seated.map((player) => Math.max(3, ...partsOf(player).map(({ places }) => places.length)));
    const across = seated.length > 1 ? Math.min(Math.max(...longest) * seated.length * 1.25, 26) : 0;
    const seats = seated.map((player) => drawSeat(players[player], partsOf(player), frame.next === player));
    return sized(element("div", "bench", ...seats), { across: Math.max(across, 12.5) });
  };
  const all = [...players.keys()];
  const below = own === undefined ? all.slice(Math.ceil(all.length / 2)) : [own];
  return [side(all.filter((player) => !below.includes(player))), drawTable(partsOf(null)), side(below)];
}
