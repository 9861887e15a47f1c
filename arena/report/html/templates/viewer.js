// The replay viewer. It draws the frames that it is given, and knows no rule.

const byId = (id) => document.getElementById(id);

// Strings become text nodes, so nothing from a bot is ever read as HTML.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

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

function drawLayout(frame) {
  const layout = element("div", "layout", ...[" ", ..."abcd"].map((name) => element("small", "", name)));
  frame.piles.split("/").forEach((text, place) => {
    const pile = text.split(" ");
    const faceDown = frame.down?.includes(place);
    const face = faceDown ? element("span", "card back") : namedCard(pile.at(-1));
    face.title = faceDown ? "Face down" : `From the top: ${[...pile].reverse().join(", ")}`;
    if (pile.length > 1) {
      face.classList.add("pile");
      face.append(element("i", "", String(pile.length)));
    }
    if (place % 4 === 0) layout.append(element("small", "", String(place / 4 + 1)));
    layout.append(mark(face, frame, place));
  });
  return layout;
}

function drawSeat(replay, frame, seat) {
  const label = element("div", "", element("b", "", replay.players[seat]));
  const badge = (text, kind = "") => label.append(element("span", `badge ${kind}`, text));
  if (frame.colours) badge(SUITS[frame.colours[seat]].join(" "));
  if (frame.privileges) {
    badge(frame.privileges[seat] ? "privilege" : "privilege spent", frame.privileges[seat] ? "" : "spent");
  }
  if (frame.next === seat) badge("to move", "turn");
  const held = frame.row
    ? frame.hands[seat].map((value) => card(value, PLAYOFF_SUITS[seat]))
    : frame.hands[seat].split(" ").filter(Boolean).map(namedCard);
  return element("div", "seat", label, element("div", "cards", ...held));
}

function drawScores(replay, frame) {
  const headings = ["", "Hand 1", "Hand 2", "Total"].map((text) => element("th", "", text));
  const rows = replay.players.map((name, seat) => {
    const hands = frame.earlier ? [frame.earlier[seat], frame.scores[seat]] : [frame.scores[seat], "–"];
    const total = frame.scores[seat] + (frame.earlier?.[seat] ?? 0);
    const cells = [...hands, total].map((points) => element("td", "", String(points)));
    return element("tr", "", element("th", "name", name), ...cells);
  });
  return [element("thead", "", element("tr", "", ...headings)), element("tbody", "", ...rows)];
}

function caption(replay, frame, isLast) {
  const parts = frame.move
    ? [`${replay.players[frame.by]} plays `, element("b", "", frame.move), frame.why ? `: ${frame.why}. ` : ". "]
    : [`Hand ${frame.hand} begins. `];
  if (frame.mistake) {
    const [cost, better] = frame.mistake;
    parts.push(element("span", "bad", `Mistake: ${better} was ${cost} point${cost === 1 ? "" : "s"} better. `));
  }
  if (isLast) parts.push(element("b", "", replay.result));
  else if (!("next" in frame)) parts.push(`Hand ${frame.hand} is over.`);
  return parts;
}

const viewer = {
  replays: JSON.parse(byId("replay-data").textContent),

  open(number, hand, move) {
    this.number = number;
    this.replay = this.replays[number];
    const { players, frames } = this.replay;
    byId("viewer-title").textContent = `${players[0]} against ${players[1]}`;
    byId("key").textContent = frames[0].text ? "" : "Dashed cards made the move legal.";
    byId("slider").max = frames.length - 1;
    this.show(Math.max(frames.findIndex((frame) => frame.hand === hand), 0) + move);
    if (!byId("viewer").open) byId("viewer").showModal();
  },

  show(wanted) {
    const { replay } = this;
    const last = replay.frames.length - 1;
    const index = (this.index = Math.min(Math.max(wanted, 0), last));
    const frame = replay.frames[index];
    const move = index - replay.frames.findIndex((other) => other.hand === frame.hand);
    const table = () => (frame.row ? drawRow(replay.frames, index) : drawLayout(frame));
    byId("felt").replaceChildren(...("text" in frame
      ? [element("pre", "", frame.text)]
      : [drawSeat(replay, frame, 0), table(), drawSeat(replay, frame, 1)]));
    byId("caption").replaceChildren(...caption(replay, frame, index === last));
    byId("scores").replaceChildren(...drawScores(replay, frame));
    byId("viewer-about").textContent =
      `Match ${this.number} · ${replay.game} · round ${replay.round} · hand ${frame.hand}, move ${move}`;
    byId("permalink").href = `#match-${this.number}-${frame.hand}-${move}`;
    byId("slider").value = index;
    for (const id of ["first", "previous"]) byId(id).setAttribute("aria-disabled", index === 0);
    for (const id of ["next", "last"]) byId(id).setAttribute("aria-disabled", index === last);
  },
};

for (const [id, key, step] of [
  ["first", "Home", -Infinity], ["previous", "ArrowLeft", -1], ["next", "ArrowRight", 1], ["last", "End", Infinity],
]) {
  byId(id).addEventListener("click", () => viewer.show(viewer.index + step));
  document.addEventListener("keydown", (event) => {
    if (event.key !== key || event.altKey || event.metaKey || !byId("viewer").open) return;
    event.preventDefault();
    viewer.show(viewer.index + step);
  });
}
byId("slider").addEventListener("input", (event) => viewer.show(Number(event.target.value)));
