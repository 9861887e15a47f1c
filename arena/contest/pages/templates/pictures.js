"use strict";
// Draws each still board, from the data inside it. Needs dom.js and board.js.

for (const board of document.querySelectorAll(".still .board")) {
  const picture = JSON.parse(board.firstElementChild.textContent);
  board.replaceChildren(...drawBoard(picture, picture.frame));
  board.inert = true;
  if (board.closest(".worked")) drawArrow(board, picture.frame.played ?? []);
}
