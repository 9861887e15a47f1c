"use strict";
// Sorts, searches and pages each table from ranking.html, which reads without it too. Needs dom.js.

const { botNames, games, overall, lastMatch, hasGaps } = readData("list-data");

class RankingTable {
  constructor(box) {
    this.box = box;
    this.table = box.querySelector("table");
    this.headings = [...this.table.tHead.rows[0].cells];
    this.keys = this.headings.map((heading) => heading.className);
    const drawn = [...this.table.tBodies[0].rows].map((node) => ({
      node, texts: [...node.cells].map((cell) => (cell.querySelector("bdi") ?? cell).textContent),
    }));
    // The rows of a long table's tail come as data, and are drawn when they are wanted.
    const rest = JSON.parse(box.querySelector("script").textContent).map(([rank, bot, house, figures, bar]) => ({
      texts: [String(rank), botNames[bot], ...figures.split("|")], house, bar,
    }));
    this.byRank = [...drawn, ...rest].map((row, at) => ({ ...row, line: at + 1 }));
    this.rows = [...this.byRank];
    this.size = Number(box.dataset.size);
    this.pageSize = this.limit = drawn.length;
    this.search = box.querySelector("input");
    this.more = box.querySelector(".more");

    for (const heading of this.headings.filter((each) => each.className !== "interval")) {
      heading.append(element("button", "", ...heading.childNodes));
      heading.addEventListener("click", () => this.sortBy(heading));
    }
    this.search.hidden = this.byRank.length < 12;
    this.search.addEventListener("input", () => this.show(this.pageSize));
    this.more.addEventListener("click", () => this.show(this.limit * 2));
    this.show(this.pageSize);
  }

  figure(rank, key) {
    return this.byRank[rank - 1].texts[this.keys.indexOf(key)];
  }

  sortBy(heading) {
    const before = heading.getAttribute("aria-sort");
    const rising = before ? before === "descending" : ["rank", "name", "could_rank"].includes(heading.className);
    const text = (row) => row.texts[heading.cellIndex];
    // "over 99%" is more than "99%", and "under 1%" less than "1%".
    const figure = (row) => Number(text(row).replaceAll(",", "").match(/-?[\d.]+/)?.[0] ?? -1)
      + (text(row).includes("over") - text(row).includes("under")) / 2;
    const alphabet = new Intl.Collator(undefined, { numeric: true });
    const compare = heading.classList.contains("name")
      ? (a, b) => alphabet.compare(text(a), text(b))
      : (a, b) => figure(a) - figure(b);
    this.rows = [...this.byRank].sort((a, b) => (rising ? compare(a, b) : compare(b, a)));
    for (const other of this.headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
    this.show(this.limit);
  }

  show(limit) {
    this.limit = limit;
    const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
    const wanted = plain(this.search.value.trim());
    const found = wanted ? this.rows.filter((row) => plain(row.texts[1]).includes(wanted)) : this.rows;
    const shown = found.slice(0, limit);
    const inOrder = !wanted && shown.every((row, at) => row === this.byRank[at]);
    this.table.classList.toggle("in-order", inOrder);
    this.table.tBodies[0].replaceChildren(...shown.map((row) => (row.node ??= this.draw(row))));
    if (!inOrder) shown.forEach((row) => this.nameNext(row));
    this.more.hidden = shown.length === found.length;
    this.box.querySelector("[role=status]").textContent = !found.length ? "No bot in this table has such a name."
      : shown.length < this.size ? `Showing ${shown.length.toLocaleString("en")} of ${this.size.toLocaleString("en")} bots.` : "";
  }

  // Out of order, the row below is not the next in rank, so the cell says which bot it means.
  nameNext({ node, line }) {
    const cell = node.querySelector(".above");
    const next = this.byRank[line];
    if (next && !cell.querySelector("small")) cell.append(element("small", "", next.texts[1]));
  }

  draw({ texts, house, bar, line }) {
    const linked = (kind, content) => link(`#${kind}-${this.box.dataset.links}-${line}`, content);
    const cells = this.keys.map((className, at) => {
      const text = texts[at];
      if (className === "name") {
        const cell = element("th", className, linked("bot", element("bdi", "", text)));
        if (house) cell.append(" ", element("span", "tag", "house"));
        cell.scope = "row";
        return cell;
      }
      if (className === "interval") return element("td", className, this.drawBar(bar), element("small", "", text));
      if (className === "forfeits" && text !== "0") return element("td", "forfeits bad", linked("forfeits", text));
      return element("td", className, text);
    });
    return element("tr", texts[this.keys.indexOf("above")].startsWith("≈") ? "close-call" : "", ...cells);
  }

  drawBar([low, width, at]) {
    const bar = this.byRank[0].node.querySelector(".bar").cloneNode(true);
    const [range, middle] = bar.children;
    range.setAttribute("x", `${low}%`);
    range.setAttribute("width", `${width}%`);
    middle.setAttribute("x", `${at}%`);
    return bar;
  }
}

const rankingTables = Object.fromEntries(
  [...document.querySelectorAll(".ranking-box")].map((box) => [box.dataset.links, new RankingTable(box)]));
