"use strict";
// Sorts and searches the class list, and copies addresses from it. Needs dom.js.

const list = document.getElementById("class");
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;

// An empty cell goes last, either way round.
function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const each of list.tHead.rows[0].cells) each.ariaSort = each === heading ? (sign > 0 ? "ascending" : "descending") : null;
  const keyed = [...list.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return [cell.dataset.sort ?? cell.textContent.trim(), row];
  });
  keyed.sort(([a], [b]) => !a - !b || sign * (Number.isNaN(a - b) ? inOrder(a, b) : a - b));
  list.tBodies[0].replaceChildren(...keyed.map(([, row]) => row));
}

if (list) {
  document.getElementById("class-tools").hidden = false;
  for (const heading of list.tHead.rows[0].cells) {
    heading.append(element("button", "", ...heading.childNodes));
    heading.addEventListener("click", () => sortBy(heading));
  }
  document.getElementById("search").addEventListener("input", ({ target }) => {
    const words = plain(target.value).split(/\s+/);
    for (const row of list.tBodies[0].rows) row.hidden = !words.every((word) => plain(`${row.textContent} ${row.dataset.more}`).includes(word));
  });
  for (const button of document.querySelectorAll("[data-copy]")) {
    button.addEventListener("click", () => {
      // They are shown too, since over plain HTTP a browser may allow no copying.
      const box = document.getElementById("copied");
      box.hidden = false;
      Object.assign(box.lastElementChild, { value: button.dataset.copy }).select();
      box.firstChild.textContent = document.execCommand("copy") ? "These are copied " : "Copy these ";
    });
  }
}
