"use strict";
// Draws one frame of a replay. It knows no rule. Needs dom.js.

const SUITS = { R: ["♥\uFE0E", "red"], B: ["♠\uFE0E", "black"] };
const PLAYOFF_SUITS = [SUITS.R, SUITS.B];
const STARTER_SUIT = ["♣\uFE0E", "black"];

function card(value, [suit, colour]) {
  const face = element("span", `card ${colour}`, String(value));
  face.dataset.suit = suit;
  face.setAttribute("role", "img");
  face.setAttribute("aria-label", `${colour} ${value}`);
  return face;
}

const namedCard = (name) => card(name.slice(0, -1), SUITS[name.slice(-1)]);
const placeName = (place) => "abcd"[place % 4] + (Math.floor(place / 4) + 1);
const pileAt = (frame, place) => frame.piles.split("/")[place].split(" ");

function mark(face, frame, place) {
  face.classList.toggle("cause", Boolean(frame.from?.includes(place)));
  face.classList.toggle("placed", frame.at === place);
  return face;
}

function drawRow(frames, index) {
  const frame = frames[index];
  const playedBy = [];
  for (const earlier of frames.slice(0, index + 1)) {
    if (earlier.hand === frame.hand && "at" in earlier) playedBy[earlier.at] = earlier.by;
  }
  const cards = frame.row.map((value, place) =>
    mark(card(value, PLAYOFF_SUITS[playedBy[place]] ?? STARTER_SUIT), frame, place));
  return element("div", "cards row", ...cards);
}

function drawPile(frame, place) {
  const pile = pileAt(frame, place);
  const faceDown = frame.down?.includes(place);
  const face = mark(faceDown ? element("span", "card back") : namedCard(pile.at(-1)), frame, place);
  if (pile.length === 1 && !faceDown) return face;
  const button = element("button", "pile", face);
  if (pile.length > 1) button.append(element("i", "", String(pile.length)));
  button.type = "button";
  button.dataset.place = place;
  button.setAttribute("aria-expanded", false);
  const top = faceDown ? "face down" : `${face.getAttribute("aria-label")} on a pile of ${pile.length}`;
  button.setAttribute("aria-label", `${placeName(place)}: ${top}`);
  return button;
}

function drawOpenPile(frame, place) {
  const title = `${placeName(place)}, from the top${frame.down?.includes(place) ? " (face down, out of play)" : ""}`;
  return [element("b", "", title), element("div", "cards", ...pileAt(frame, place).reverse().map(namedCard))];
}

function drawLayout(frame) {
  const layout = element("div", "layout", ...[" ", ..."abcd"].map((name) => element("small", "", name)));
  for (let place = 0; place < 16; place++) {
    if (place % 4 === 0) layout.append(element("small", "", String(place / 4 + 1)));
    layout.append(drawPile(frame, place));
  }
  return layout;
}

function drawSeat(name, frame, seat) {
  const label = element("div", "seat-name", element("b", "", name));
  const badge = (text, kind = "") => label.append(element("span", `badge ${kind}`, text));
  if (frame.colours) badge(SUITS[frame.colours[seat]].join(" "));
  if (frame.privileges?.[seat]) badge("privilege");
  else if (frame.privileges) badge("privilege spent", "spent");
  if (frame.next === seat) badge("to move", "turn");
  const held = frame.row
    ? frame.hands[seat].map((value) => card(value, PLAYOFF_SUITS[seat]))
    : frame.hands[seat].split(" ").filter(Boolean).map(namedCard);
  return element("div", "seat", label, element("div", "cards", ...held));
}

function drawBoard({ players, frames }, index) {
  const frame = frames[index];
  if ("text" in frame) return [element("pre", "", frame.text)];
  const table = frame.row ? drawRow(frames, index) : drawLayout(frame);
  return [drawSeat(players[0], frame, 0), element("div", "middle", table), drawSeat(players[1], frame, 1)];
}

// What the drawing's own marks mean, to follow the rule set's key.
function keyToMarks(frame) {
  if ("text" in frame) return [];
  const outlines = ["Outlines", "Solid is the card just played. Dashed cards made the move legal."];
  if (frame.row) return [outlines, ["Suits", "They only show who played a card. Clubs started the row."]];
  return [outlines, ["Badge", "The number of cards in a pile. Press the pile to look through it."]];
}
