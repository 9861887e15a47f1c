"use strict";
// Steps through the slides of finale.html. Needs dom.js and board.js.

const MOVE_PAUSE = 900; // milliseconds
const REMARK_PAUSE = 2500;
const LONGEST_MATCH = 120_000; // one with many moves goes faster
const slides = [...document.querySelectorAll(".slide")];
let current = 0;
let match = null; // the one on show: its replay, its frame and its timer

function drawMatch(index) {
  const slide = slides[current];
  const { players, frames, result } = match.replay;
  const frame = frames[index];
  clearTimeout(match.timer);
  match.isOver = index === frames.length - 1;
  slide.querySelector(".board").replaceChildren(...drawBoard(match.replay, frame));
  slide.querySelector(".score").replaceChildren(...players.map((name, seat) => {
    return element("li", "", element("bdi", "", name), element("span", "", figure(totalIn(frame, seat))));
  }));
  const move = frame.move ? `${mover(players, frame)}${frame.move}. ` : "";
  slide.querySelector(".said").textContent = match.isOver ? result : move + (frame.remarks ?? "");
  if (!match.isOver) match.timer = setTimeout(() => drawMatch(index + 1), frame.remarks ? REMARK_PAUSE : Math.min(MOVE_PAUSE, LONGEST_MATCH / frames.length));
}

function show(wanted) {
  clearTimeout(match?.timer);
  current = Math.min(Math.max(wanted, 0), slides.length - 1);
  slides.forEach((slide, index) => { slide.hidden = index !== current; });
  const data = slides[current].querySelector("script");
  match = data && { replay: JSON.parse(data.textContent) };
  if (match) drawMatch(0);
}

// A press during a match skips to its end, and the next goes on.
const goOn = () => (match && !match.isOver ? drawMatch(match.replay.frames.length - 1) : show(current + 1));
const goBack = () => show(current - 1);
const fillScreen = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
const KEYS = { " ": goOn, Enter: goOn, ArrowRight: goOn, PageDown: goOn, ArrowLeft: goBack, PageUp: goBack, f: fillScreen, F: fillScreen };

document.getElementById("on").addEventListener("click", goOn);
document.getElementById("back").addEventListener("click", goBack);
document.addEventListener("keydown", (event) => {
  const pressesButton = event.target.matches("button") && [" ", "Enter"].includes(event.key);
  if (event.repeat || event.altKey || event.ctrlKey || event.metaKey || pressesButton || !(event.key in KEYS)) return;
  event.preventDefault();
  KEYS[event.key]();
});
