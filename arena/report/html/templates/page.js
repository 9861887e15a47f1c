"use strict";
// The address says what is open, so links, Back and Forward all work alike.

const viewer = new Viewer(document.querySelector(".viewer"));
const listDialog = document.getElementById("list");
const replayDialog = document.getElementById("replay");
let addressed = null; // the dialog that the address names

function showReplay(wanted) {
  const replay = replays[wanted.match];
  viewer.load({ ...replay, shapes }, keys[replay.game], wanted);
  return replayDialog;
}

function showList({ title, about, items }) {
  // On the way back from a replay the list is still there, and keeps its focus.
  if (listDialog.dataset.address !== location.hash) {
    listDialog.dataset.address = location.hash;
    document.getElementById("list-title").textContent = title;
    document.getElementById("list-about").textContent = about;
    document.getElementById("list-items").replaceChildren(...items);
  }
  return listDialog;
}

function follow() {
  viewer.stop();
  const wanted = readMatchAddress(location.hash);
  const target = document.getElementById(location.hash.slice(1) || "-");
  const list = target ? null : listAt(location.hash);
  addressed = wanted && replays[wanted.match] ? showReplay(wanted) : list && showList(list);
  if (addressed !== replayDialog) replayDialog.close();
  if (!addressed) listDialog.close();
  else if (!addressed.open) addressed.showModal();
  if (addressed === replayDialog) viewer.part("slider").focus();
  target?.closest("details")?.setAttribute("open", "");
  return target;
}

// Closing undoes the step that opened the dialog. A visit that began there has none to undo.
function leave() {
  viewer.stop();
  addressed = null;
  if (history.state.cameFromPage) history.back();
  else history.replaceState(history.state, "", location.href.split("#")[0]);
}

for (const dialog of [listDialog, replayDialog]) {
  dialog.querySelector(".close").addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog === addressed && !dialog.open && leave());
}

addEventListener("popstate", () => {
  if (!history.state) history.replaceState({ cameFromPage: true }, "");
  follow();
});

// A link to where the address already is must still open its details.
document.addEventListener("click", ({ target }) => {
  if (target.closest("a")?.hash === location.hash) follow();
});

let openedToPrint = [];
addEventListener("beforeprint", () => {
  openedToPrint = document.querySelectorAll("details:not([open])");
  for (const details of openedToPrint) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of openedToPrint) details.open = false;
});

const gameLinks = [...document.querySelectorAll("nav a")];
function markSection() {
  const current = gameLinks.findLast((each) => document.querySelector(each.hash).getBoundingClientRect().top < innerHeight / 3);
  if (!current || current.ariaCurrent === "true") return;
  for (const each of gameLinks) each.setAttribute("aria-current", each === current);
  current.parentNode.scrollLeft = current.offsetLeft - (current.parentNode.offsetWidth - current.offsetWidth) / 2;
}
addEventListener("scroll", markSection, { passive: true });

if (!history.state) {
  history.replaceState({ cameFromPage: false }, "");
  follow()?.scrollIntoView();
} else {
  follow();
}
