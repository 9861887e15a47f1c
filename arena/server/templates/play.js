"use strict";
// A visitor's match against a house bot. The server knows the rules, and keeps the match.
// Needs dom.js and board.js.

const REPLY_PAUSE = 650; // milliseconds
const END_PAUSE = 2500;
const LONGEST_REPLY = 8000; // a long run of moves goes faster
const byId = (id) => document.getElementById(id);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
let turns = []; // the server's answer at each of the visitor's turns, for Undo
let asked = 0; // so that an answer to an earlier question is dropped

// A frame with no board only tells of something. `choice` is a legal move, whose places are marked.
function draw(turn, index, choice) {
  const frame = { ...turn.frames[index], ...(choice && { played: choice.played, involved: choice.involved }) };
  if (!frame.board) return;
  byId("board").replaceChildren(...drawBoard(turn, frame, 0));
  for (const pile of byId("board").querySelectorAll(".pile")) pile.disabled = true;
  const totals = turn.players.map((name, player) => `${name} ${figure(totalIn(frame, player))}${frame.scores ? "" : " + ?"}`);
  byId("score").textContent = `Hand ${frame.hand} of ${turn.players.length} · ${totals.join(", ")}`;
}

function narrate(turn, index) {
  const frame = turn.frames[index];
  const { by, move, why, forced, remarks } = frame;
  const played = move ? `${by || forced ? mover(turn.players, frame) : "You play "}${move}${why ? `: ${why}` : ""}. ` : "";
  if (!played && !remarks) return;
  byId("story").append(element("p", "", played + remarks));
  byId("story").scrollTop = byId("story").scrollHeight;
}

function offer(turn, takeFocus) {
  const last = turn.frames.length - 1;
  const buttons = turn.legal.map((choice) => {
    const button = element("button", "button", choice.name);
    button.setAttribute("aria-description", choice.why);
    for (const name of ["pointerenter", "focus"]) {
      button.addEventListener(name, () => {
        draw(turn, last, choice);
        byId("why").textContent = choice.why && `${choice.name}: ${choice.why}`;
      });
    }
    button.addEventListener("click", ({ detail }) => ask({ match: turn.match, turn: turns.length - 1, move: choice.move }, detail === 0));
    return button;
  });
  byId("choices").replaceChildren(...(turn.result ? [element("p", "lede strong", turn.result)] : buttons));
  const more = turn.legal.some(({ why }) => why) ? " Point at one to see why." : "";
  byId("why").textContent = turn.result ? "" : `These are your legal moves.${more}`;
  byId("undo").hidden = !turn.can_undo;
  byId("undo").setAttribute("aria-disabled", turns.length < 2);
  if (takeFocus) (buttons[0] ?? byId("new-match")).focus();
}

async function ask(query, byKeyboard = false) {
  const question = ++asked;
  const before = turns.at(-1);
  byId("choices").replaceChildren();
  byId("why").textContent = "";
  const address = `${byId("practice").dataset.turn}?${new URLSearchParams(query)}`;
  const response = await fetch(address, { headers: { accept: "application/json" } }).catch(() => null);
  const turn = await response?.json().catch(() => null);
  if (question !== asked) return;
  if (!turn?.frames) {
    if (before) offer(before, byKeyboard);
    byId("why").textContent = turn?.detail ?? "The server did not answer. Try again.";
    return;
  }
  turns.push(turn);
  byId("story").replaceChildren();
  for (let index = 0; index < turn.frames.length; index++) {
    draw(turn, index);
    narrate(turn, index);
    const { board, next } = turn.frames[index];
    // The end of a hand stays on show for a while, even where nothing else moves.
    const isEnd = next === undefined && !turn.can_undo;
    const isStill = matchMedia("(prefers-reduced-motion)").matches;
    const wait = isEnd ? END_PAUSE : isStill ? 0 : Math.min(REPLY_PAUSE, LONGEST_REPLY / turn.frames.length);
    if (board && wait && index < turn.frames.length - 1) await pause(wait);
    if (question !== asked) return;
  }
  offer(turn, byKeyboard);
}

function newMatch() {
  turns = [];
  ask({ bot: byId("opponent").value });
}

byId("undo").addEventListener("click", () => {
  if (turns.length < 2) return;
  asked++;
  turns.pop();
  const turn = turns.at(-1);
  byId("story").replaceChildren(element("p", "", "Your last move is taken back."));
  draw(turn, turn.frames.length - 1);
  offer(turn, false);
});
byId("new-match").addEventListener("click", newMatch);
byId("opponent").addEventListener("change", newMatch);
newMatch();
