"use strict";
// A visitor's match against a house bot. The server knows the rules. Needs dom.js and board.js.

const REPLY_PAUSE = 650; // milliseconds
const byId = (id) => document.getElementById(id);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
let deal = 0;
let turns = []; // the server's answer at each of the visitor's turns, for Undo
let asked = 0; // so that an answer to an earlier question is dropped

function draw(turn, index, choice) {
  const frames = turn.frames.slice(0, index + 1);
  // In a row, the card would go beyond the end, so only the cards that allow it are marked.
  if (choice) frames[index] = { ...frames[index], from: choice.from, ...(frames[index].row ? {} : { at: choice.at }) };
  byId("board").replaceChildren(...drawBoard({ players: turn.players, frames }, index).reverse());
  for (const pile of byId("board").querySelectorAll(".pile")) pile.disabled = true;
  const { hand, scores, earlier } = frames[index];
  const [own, theirs] = scores.map((points, seat) => points + (earlier?.[seat] ?? 0));
  byId("score").textContent = `Hand ${hand} of 2 · you ${own}, ${turn.players[1]} ${theirs}`;
}

function narrate(turn, index) {
  const { by, move, why, remarks } = turn.frames[index];
  const played = move ? `${by ? `${turn.players[1]} plays` : "You play"} ${move}${why ? `: ${why}` : ""}. ` : "";
  byId("story").append(element("p", "", played + (remarks ?? "")));
  byId("story").scrollTop = byId("story").scrollHeight;
}

function offer(turn, takeFocus) {
  const last = turn.frames.length - 1;
  const buttons = turn.legal.map((choice) => {
    const button = element("button", "button", choice.move);
    button.setAttribute("aria-description", choice.why);
    for (const name of ["pointerenter", "focus"]) {
      button.addEventListener(name, () => {
        draw(turn, last, choice);
        byId("why").textContent = `${choice.move}: ${choice.why}`;
      });
    }
    button.addEventListener("click", ({ detail }) => ask([...turn.moves, choice.move], detail === 0));
    return button;
  });
  byId("choices").replaceChildren(...(turn.result ? [element("p", "lede strong", turn.result)] : buttons));
  byId("why").textContent = turn.result ? "" : "These are your legal moves. Point at one to see why.";
  byId("undo").setAttribute("aria-disabled", turns.length < 2);
  if (takeFocus) (buttons[0] ?? byId("new-match")).focus();
}

async function ask(moves, byKeyboard = false) {
  const question = ++asked;
  const before = turns.at(-1);
  byId("choices").replaceChildren();
  byId("why").textContent = "";
  const query = new URLSearchParams([["bot", byId("opponent").value], ["deal", deal], ...moves.map((move) => ["moves", move])]);
  const response = await fetch(`${byId("practice").dataset.turn}?${query}`).catch(() => null);
  const turn = response?.ok && (await response.json());
  if (question !== asked) return;
  if (!turn) {
    if (before) offer(before, byKeyboard);
    byId("why").textContent = "The server did not answer. Try again.";
    return;
  }
  turns.push(turn);
  byId("story").replaceChildren();
  for (let index = before?.frames.length ?? 0; index < turn.frames.length; index++) {
    draw(turn, index);
    narrate(turn, index);
    if (index < turn.frames.length - 1 && !matchMedia("(prefers-reduced-motion)").matches) await pause(REPLY_PAUSE);
    if (question !== asked) return;
  }
  offer(turn, byKeyboard);
}

function newMatch() {
  [deal, turns] = [Math.floor(Math.random() * 1e9), []];
  ask([]);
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
