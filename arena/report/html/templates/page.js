// Sorting, and the links that open a pair, a replay or a bot. The tables read without any of it.

const games = JSON.parse(byId("pair-data").textContent);
const replayOnly = document.body.classList.contains("replay-only");

function sortBy(table, heading) {
  const before = heading.getAttribute("aria-sort");
  const rising = before ? before === "descending" : "rising" in heading.dataset;
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const figure = (row) => Number(text(row).replaceAll(",", "").match(/-?[\d.]+/)?.[0] ?? -1);
  const compare = heading.classList.contains("name")
    ? (a, b) => text(a).localeCompare(text(b), undefined, { numeric: true })
    : (a, b) => figure(a) - figure(b);
  const body = table.tBodies[0];
  body.append(...[...body.rows].sort((a, b) => (rising ? compare(a, b) : compare(b, a))));
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
}

for (const heading of document.querySelectorAll(".sortable thead th:not([data-fixed])")) {
  const button = element("button", "", ...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading.closest("table"), heading));
}

function matchItem(label, number) {
  const replay = viewer.replays[number];
  if (!replay) {
    const command = element("code", "", `arena replay --match ${number} --format html`);
    return element("li", "", `${label}: match ${number} did not fit in this file. To see it: `, command);
  }
  const link = element("a", "", `${label}: match ${number}`);
  link.href = `#match-${number}`;
  return element("li", "", link, element("div", "muted", replay.result));
}

function showList(title, record, items) {
  byId("pair-title").textContent = title;
  byId("pair-record").textContent = record;
  byId("pair-matches").replaceChildren(...items);
  if (!byId("pair").open) byId("pair").showModal();
}

function showPair(game, rank, otherRank) {
  const cell = document.querySelector(`.grid a[href="#pair-${game}-${rank}-${otherRank}"]`);
  if (!cell) return;
  const { bots, pairs } = games[game];
  const numbers = pairs[`${Math.min(rank, otherRank)}-${Math.max(rank, otherRank)}`];
  const [won, drew, lost] = cell.textContent.split("–");
  showList(
    `${bots[rank - 1]} against ${bots[otherRank - 1]}`,
    `${bots[rank - 1]} won ${won}, drew ${drew} and lost ${lost}.`,
    ["Closest", ...[rank, otherRank].sort((a, b) => a - b).map((each) => `Widest win for ${bots[each - 1]}`), "First forfeit"]
      .flatMap((label, at) => (numbers[at] ? [matchItem(label, numbers[at])] : [])),
  );
}

function follow() {
  const [kind, ...rest] = location.hash.slice(1).split("-");
  const numbers = rest.map(Number);
  if (!numbers.every(Number.isInteger)) return;
  if (kind === "match" && viewer.replays[numbers[0]]) {
    byId("pair").close();
    viewer.open(numbers[0], numbers[1] ?? 1, numbers[2] ?? 0);
  } else if (replayOnly) {
    viewer.open(Object.keys(viewer.replays)[0], 1, 0);
  } else {
    byId("viewer").close();
    if (kind === "match") showList(`Match ${numbers[0]}`, "", [matchItem("Replay", numbers[0])]);
    else if (kind === "pair") showPair(...numbers);
    else byId("pair").close();
    if (kind === "bot") byId(location.hash.slice(1))?.setAttribute("open", "");
  }
}

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.querySelector(".close").addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => {
    if (replayOnly) follow();
    // Forget the link, without scrolling, so that the same one can be followed again.
    else if (!document.querySelector("dialog[open]") && /^#(match|pair)-/.test(location.hash)) location.replace("#-");
  });
}
addEventListener("hashchange", follow);
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
follow();
