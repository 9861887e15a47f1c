"use strict";
// A visitor's match against a house bot. The server knows the rules, and keeps the match.
// Needs dom.js and board.js.

const REPLY_PAUSE = 650; // milliseconds
const LONGEST_REPLY = 8000; // a long run of moves goes faster
const MOST_BUTTONS = 100; // beyond which the moves are a list to choose from
const byId = (id) => document.getElementById(id);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const { turn: ADDRESS, game: GAME } = byId("practice").dataset;
const KEPT_AS = `${ADDRESS} ${GAME}`;
let turn = null; // the server's answer, while it is the visitor's move
let picked = null; // the place that was tapped, if any, and the moves that are still in question
let asked = 0; // so that an answer to an earlier question is dropped

function button(words, action, className = "") {
  const made = element("button", `button ${className}`, ...words);
  made.addEventListener("click", action);
  return made;
}

// A frame with no board only tells of something.
function draw(answer, frame) {
  if (!frame.board) return;
  byId("board").replaceChildren(...drawBoard(answer, frame, 0));
  for (const pile of byId("board").querySelectorAll(".pile")) pile.tabIndex = -1;
  for (const text of byId("board").querySelectorAll("pre")) text.scrollTop = text.scrollHeight; // the latest is last
  const totals = answer.players.map((name, player) => `${name} ${figure(totalIn(frame, player))}${frame.scores ? "" : " + ?"}`);
  byId("score").textContent = `Hand ${frame.hand} of ${answer.players.length} · ${totals.join(", ")}`;
}

function narrate({ players }, frame) {
  const { by, move, why, forced, remarks } = frame;
  const played = move ? `${by || forced ? mover(players, frame) : "You play "}${move}${why ? `: ${why}` : ""}. ` : "";
  if (!played && !remarks) return;
  byId("story").append(element("p", "", played + remarks));
  byId("story").scrollTop = byId("story").scrollHeight;
}

// Of two equal cards in a hand, a move names the first.
function firstAlike(part, place) {
  const [form, ...pieces] = turn.shapes[turn.frames.at(-1).board[part]];
  return `${part}-${turn.shapes[form].at(-1) === "hand" ? pieces.indexOf(pieces[place]) : place}`;
}

// The board, with what can be tapped next. One move in question shows the cards that allow it.
function drawChoices(moves, spot) {
  const touched = moves.flatMap(({ played }) => played);
  const isOneSpot = moves.length === 1 && touched.length === 2;
  const marks = spot ? { played: spot.split("-").map(Number), targets: touched } : { played: touched };
  const firsts = turn.legal.map(({ played }) => spotsIn(played)[0]);
  const spots = turn.frames.at(-1).board.flatMap((number, part) => turn.shapes[number].slice(1).map((_, place) => [part, place]));
  const movable = spots.filter((each) => firsts.includes(firstAlike(...each))).flat();
  draw(turn, { ...turn.frames.at(-1), movable, ...(moves.length && { ...marks, involved: moves.length === 1 ? moves[0].involved : [] }) });
  const row = byId("board").querySelector(".growing");
  if (row && isOneSpot) row.append(Object.assign(element("span", "card slot target"), { onclick: () => play(moves[0]) }));
}

function choiceButton(choice) {
  const isPicked = picked?.moves.includes(choice);
  const words = isPicked ? [element("b", "", `Play ${choice.name}`), choice.why && ` ${choice.why}`] : [choice.name];
  let isFinger = false;
  // A finger cannot point without pressing, so its first tap only shows the move.
  const made = button(words, ({ detail }) => {
    if (isFinger && !isPicked && (choice.why || choice.played.length)) pick([choice], null);
    else play(choice, detail === 0);
  }, isPicked ? "explained" : "");
  made.setAttribute("aria-description", choice.why);
  made.addEventListener("pointerdown", ({ pointerType }) => (isFinger = pointerType !== "mouse"));
  const show = () => {
    drawChoices([choice], picked?.spot);
    if (!picked) byId("why").textContent = choice.why && `${choice.name}: ${choice.why}`;
  };
  made.addEventListener("pointerenter", ({ pointerType }) => pointerType === "mouse" && show());
  made.addEventListener("focus", () => isFinger || show());
  return made;
}

function pick(moves, spot, remark = "") {
  picked = moves.length ? { moves, spot } : null;
  drawChoices(moves, spot);
  const onBoard = turn.legal.some(({ played }) => played.length);
  const next = moves.length > 1 || moves[0]?.played.length > 2 ? "Tap a marked place to play there." : "Tap it again to play it.";
  byId("why").textContent = remark || (picked ? (spot ? next : "") : onBoard ? "Your move. Tap the board, or choose below." : "Your move.");
  if (picked) return byId("choices").replaceChildren(...moves.map(choiceButton), button(["Back"], () => pick([], null)));
  if (turn.legal.length <= MOST_BUTTONS) return byId("choices").replaceChildren(...turn.legal.map(choiceButton));
  const list = element("select", "button", ...turn.legal.map(({ name }) => new Option(name)));
  list.ariaLabel = "Your move";
  byId("choices").replaceChildren(list, button(["Play"], () => play(turn.legal[list.selectedIndex]), "primary"));
}

byId("board").addEventListener("click", ({ target }) => {
  if (!turn || turn.result) return;
  const face = target.closest("[data-spot]") ?? target.closest(".square, .pile")?.querySelector("[data-spot]");
  const tapped = face?.dataset.spot;
  const spot = tapped && turn.legal.some(({ played }) => spotsIn(played).includes(tapped)) ? tapped : tapped && firstAlike(...tapped.split("-").map(Number));
  const touches = ({ played }) => spotsIn(played).includes(spot);
  const both = picked?.moves.filter(touches) ?? [];
  if (both.length === 1 && (spot !== picked.spot || both[0].played.length !== 4)) return play(both[0]);
  const moves = spot === picked?.spot ? [] : turn.legal.filter(touches);
  pick(moves, spot, face && !turn.legal.some(touches) ? `No move uses that now. ${turn.calls}` : "");
});

function offer(answer, takeFocus) {
  turn = answer;
  pick([], null);
  if (turn.result) {
    byId("why").textContent = "";
    byId("choices").replaceChildren(element("p", "lede strong", turn.result), button(["Play again"], newMatch, "primary"));
  }
  byId("undo").hidden = !turn.can_undo;
  byId("undo").setAttribute("aria-disabled", !turn.turn);
  if (takeFocus) byId("choices").querySelector("button, select").focus();
}

function waitToGoOn({ remarks }, takeFocus) {
  return new Promise((resolve) => {
    byId("choices").replaceChildren(button(["Continue"], resolve, "primary"), element("p", "strong", remarks));
    if (takeFocus) byId("choices").firstChild.focus();
  });
}

// A move's answer is told a step at a time. Any other is the whole match so far, and is shown at once.
async function ask(query, byKeyboard = false) {
  const [question, before] = [++asked, turn];
  turn = null;
  byId("choices").replaceChildren();
  byId("why").textContent = "";
  const response = await fetch(`${ADDRESS}?${new URLSearchParams({ game: GAME, ...query })}`, { headers: { accept: "application/json" } }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (question !== asked) return;
  if (!answer?.frames) {
    if (!before && response?.status === 404) return newMatch();
    if (before) offer(before, byKeyboard);
    byId("why").textContent = answer?.detail ?? "The server did not answer. Try again.";
    return;
  }
  sessionStorage.setItem(KEPT_AS, answer.match);
  byId("opponent").value = answer.bot;
  byId("story").replaceChildren();
  const isStill = matchMedia("(prefers-reduced-motion)").matches;
  for (const frame of answer.frames) {
    const isAtOnce = "match" in query && !("move" in query);
    narrate(answer, frame.ends && !isAtOnce ? { ...frame, remarks: "" } : frame); // the sum is shown by the button
    if (isAtOnce) continue;
    draw(answer, frame);
    if (frame.ends) await waitToGoOn(frame, byKeyboard);
    else if (frame.board && !isStill && frame !== answer.frames.at(-1)) await pause(Math.min(REPLY_PAUSE, LONGEST_REPLY / answer.frames.length));
    if (question !== asked) return;
    if (frame.ends) byId("choices").replaceChildren();
    if (frame.ends) narrate(answer, { remarks: frame.remarks });
  }
  offer(answer, byKeyboard);
}

function play(choice, byKeyboard = false) {
  if (turn) ask({ match: turn.match, turn: turn.turn, move: choice.move }, byKeyboard);
}

function newMatch() {
  ask({ bot: byId("opponent").value });
}

byId("undo").addEventListener("click", () => turn?.turn && ask({ match: turn.match, turn: turn.turn - 1 }));
byId("new-match").addEventListener("click", newMatch);
byId("opponent").addEventListener("change", newMatch);
// On a phone, the board and the reasons just fill the screen.
byId("practice").addEventListener("click", () => innerWidth < 704 && byId("practice").scrollIntoView({ block: "nearest" }));
if (sessionStorage.getItem(KEPT_AS)) ask({ match: sessionStorage.getItem(KEPT_AS) });
else newMatch();
