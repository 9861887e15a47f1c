"use strict";
// The replay viewer, for the markup of viewer.html. Needs dom.js and board.js.

const MOVE_PAUSE = 1400; // milliseconds
const REMARK_PAUSE = 3600;
const ADDRESS_PAUSE = 120; // browsers refuse an address that changes too often

// The match, hand and move in an address such as #match-12-2-5, or null.
function readMatchAddress(hash) {
  const found = hash.match(/^#match-(\d+)(?:-(\d+))?(?:-(\d+))?$/);
  return found && { match: Number(found[1]), hand: Number(found[2] ?? 1), move: Number(found[3] ?? 0) };
}

class Viewer {
  constructor(root) {
    this.root = root;
    const actions = {
      first: () => this.go(0),
      previous: () => this.go(this.stepped(-1)),
      next: () => this.go(this.stepped(1)),
      last: () => this.go(this.last),
      play: () => (this.playing ? this.pause() : this.play()),
      mistake: () => this.go(this.mistakes.find((index) => index > this.index) ?? this.mistakes[0]),
      rules: () => this.showKey(!root.classList.contains("key-open")),
      copy: () => this.copyLink(),
    };
    for (const [name, action] of Object.entries(actions)) this.part(name).addEventListener("click", action);
    this.part("slider").addEventListener("input", (event) => this.go(Number(event.target.value)));
    this.part("seat").addEventListener("change", () => this.showSeat());
    this.part("side").addEventListener("change", () => this.showSeat());
    for (const name of ["moves", "bars"]) {
      this.part(name).addEventListener("click", ({ target }) => target.dataset.index && this.go(Number(target.dataset.index)));
    }
    addEventListener("resize", () => this.replay && root.offsetHeight && this.show(this.index));
    this.part("felt").addEventListener("click", ({ target }) => {
      const pile = target.closest(".pile[aria-expanded=false]");
      if (pile) this.pause();
      this.showPile(pile);
    });
    const keys = { Home: actions.first, ArrowLeft: actions.previous, ArrowRight: actions.next, End: actions.last };
    document.addEventListener("keydown", (event) => {
      if (event.altKey || event.metaKey || event.ctrlKey || !root.offsetHeight) return;
      if (event.target.matches("textarea, select, input:not([type=range])")) return;
      if (event.key in keys) keys[event.key]();
      else if (event.key === " " && !event.target.matches("button, summary")) actions.play();
      else if (event.key === "Escape" && root.classList.contains("key-open")) this.showKey(false);
      else if (event.key === "Escape" && !this.part("open-pile").hidden) this.showPile(null);
      else return;
      event.preventDefault();
    });
  }

  part(name) {
    return this.root.querySelector(`[data-part=${name}]`);
  }

  // `key` is the rule set's terms and their meanings.
  load(replay, key, { hand = 1, move = 0, seat = null, side = null } = {}) {
    this.stop();
    this.replay = replay;
    const { players, frames } = replay;
    this.last = frames.length - 1;
    this.part("title").textContent = players.join(players.length > 2 ? ", " : " against ");
    this.part("seat").hidden = !frames[0].views;
    this.part("seat").replaceChildren(new Option("Show all", ""), ...players.map((name, player) => new Option(`As ${name}`, player)));
    this.part("seat").value = frames[0].views ? seat ?? "" : "";
    this.part("slider").max = this.last;
    this.part("side").hidden = !frames.some((frame) => frame.mistake);
    this.part("side").replaceChildren(new Option("All mistakes", ""), ...players.map((name, player) => new Option(`Mistakes by ${name}`, player)));
    this.part("side").value = side ?? "";
    this.part("prints").hidden = !frames.some((frame) => frame.printed);
    this.drawGraph();
    this.part("terms").replaceChildren(...[...key, ...replay.shapes[replay.legend]]
      .flatMap(([term, meaning]) => [element("dt", "", term), element("dd", "", meaning)]));
    this.showKey(false);
    const start = frames.findIndex((frame) => frame.hand === hand);
    this.index = start < 0 ? 0 : start + (frames[start + 1]?.hand === hand ? move : 0);
    this.showSeat();
  }

  showSeat() {
    const { value } = this.part("seat");
    this.seat = value ? Number(value) : null;
    const indices = [...this.replay.frames.keys()];
    this.mistakes = indices.filter((index) => this.frame(index).mistake);
    this.part("mistake").hidden = !this.mistakes.length;
    this.part("marks").replaceChildren(...this.mistakes.map((index) => sized(element("i"), { at: index / this.last })));
    for (const name of ["transcript", "moves"]) this.part(name).replaceChildren();
    for (const index of indices) {
      this.part("transcript").append(element("li", "", ...this.caption(index), ...this.prints(index)));
      this.part("moves").append(...this.listed(index));
    }
    this.show(this.index);
  }

  // Its entry in the list of moves. What chance does has none, since a deal would crowd out the play.
  listed(index) {
    const { hand, by, move, mistake } = this.frame(index);
    const isStart = hand !== this.replay.frames[index - 1]?.hand;
    if (!isStart && (!move || by === CHANCE)) return [];
    const button = element("button", isStart ? "hand" : `by-${by}${mistake ? " bad" : ""}`, isStart ? `Hand ${hand}` : move + (mistake ? "?" : ""));
    Object.assign(button, { type: "button", tabIndex: -1, title: this.replay.players[by] ?? "" }).dataset.index = index;
    return [button];
  }

  // A review gives each move the lead with which one player would end the match.
  drawGraph() {
    const { frames } = this.replay;
    const reach = Math.max(1, ...frames.map(({ lead = 0 }) => Math.abs(lead)));
    this.part("graph").hidden = !("leader" in this.replay);
    this.part("bars").replaceChildren(...("leader" in this.replay ? frames : []).map(({ lead = 0, exact }, index) => {
      const bar = sized(element("i", `${lead < 0 ? "behind" : "ahead"}${exact ? "" : " estimated"}`), { share: Math.abs(lead) / reach });
      bar.dataset.index = index;
      return bar;
    }));
  }

  // As the chosen player saw it: with no rival's move or output, and no score before the hand's end.
  frame(index) {
    const whole = this.replay.frames[index];
    const side = this.part("side").value;
    if (this.seat === null) return side && Number(side) !== whole.by ? { ...whole, mistake: null, better: [] } : whole;
    const { hand, earlier, remarks, scores, next, by, move, forced, printed = [], views } = whole;
    const own = printed.filter(([name]) => name === this.replay.players[this.seat]);
    return {
      hand, earlier, remarks, printed: own, ...views[this.seat],
      ...(next === undefined ? { scores } : next === this.seat ? { next } : {}),
      ...(by === this.seat && !forced ? { by, move } : { isHidden: Boolean(move) }),
    };
  }

  // Before the viewer is hidden: it must not go on moving, or change the address.
  stop() {
    this.pause();
    clearTimeout(this.addressTimer);
    this.addressTimer = null;
  }

  // Several draws in a row, as in dealing, are one step. The slider still reaches each.
  stepped(by) {
    const isDraw = (index) => this.replay.frames[index]?.by === CHANCE;
    let index = this.index + by;
    while (isDraw(index) && isDraw(index + 1)) index += by;
    return index;
  }

  go(index) {
    this.pause();
    this.moveTo(index);
  }

  moveTo(index) {
    this.showKey(false);
    this.show(index);
    this.addressTimer ??= setTimeout(() => {
      this.addressTimer = null;
      history.replaceState(history.state, "", this.address());
    }, ADDRESS_PAUSE);
  }

  play() {
    this.moveTo(this.index === this.last && !this.playing ? 0 : this.stepped(1));
    if (this.index === this.last) return this.pause();
    const frame = this.replay.frames[this.index];
    this.playing = setTimeout(() => this.play(), frame.remarks || frame.mistake ? REMARK_PAUSE : MOVE_PAUSE);
    this.part("play").textContent = "Pause";
  }

  pause() {
    clearTimeout(this.playing);
    this.playing = null;
    this.part("play").textContent = "Play";
  }

  position() {
    const { frames } = this.replay;
    const { hand } = frames[this.index];
    return { hand, move: this.index - frames.findIndex((frame) => frame.hand === hand) };
  }

  address() {
    const { hand, move } = this.position();
    return new URL(`#match-${this.replay.match}-${hand}-${move}`, location.href).href;
  }

  async copyLink() {
    const box = this.part("address");
    try {
      await navigator.clipboard.writeText(this.address());
    } catch {
      // Over plain HTTP there is no clipboard object. Failing the old way too, the link stays selected.
      Object.assign(box, { value: this.address(), hidden: false }).select();
      if (!document.execCommand("copy")) return;
      box.hidden = true;
      this.part("copy").focus();
    }
    this.part("copy").textContent = "Copied";
  }

  showKey(open) {
    if (open) this.pause();
    this.root.classList.toggle("key-open", open);
    this.part("rules").setAttribute("aria-expanded", open);
  }

  showPile(button) {
    for (const pile of this.root.querySelectorAll(".pile")) pile.setAttribute("aria-expanded", pile === button);
    this.part("open-pile").replaceChildren(...(button?.drawOpen() ?? []));
    this.part("open-pile").hidden = !button;
  }

  show(wanted) {
    const { replay } = this;
    const index = (this.index = Math.min(Math.max(wanted, 0), this.last));
    const { hand, move } = this.position();
    if (this.part("board").contains(document.activeElement)) this.part("slider").focus();
    this.part("board").replaceChildren(...drawBoard(replay, this.frame(index)));
    this.showPile(null);
    this.part("caption").replaceChildren(...this.caption(index));
    this.part("caption").scrollTop = 0;
    const prints = this.prints(index);
    this.part("prints").replaceChildren(...(prints.length ? prints : [element("p", "muted", "Nothing was printed at this move.")]));
    this.markCurrent(index);
    const isPair = replay.players.length === 2;
    this.part("earlier").textContent = isPair ? "Hand 1" : "Earlier";
    this.part("later").textContent = `Hand ${isPair ? 2 : hand}`;
    this.part("scores").replaceChildren(...replay.players.map((_, seat) => this.scoreRow(seat)));
    const round = replay.round ? `, round ${replay.round}` : "";
    this.part("about").textContent = `Hand ${hand}, move ${move} · ${replay.game} · match ${replay.match}${round}`;
    this.part("slider").value = index;
    this.part("slider").setAttribute("aria-valuetext", `Hand ${hand}, move ${move}`);
    this.part("copy").textContent = "Copy link";
    this.part("address").hidden = true;
    for (const name of ["first", "previous"]) this.part(name).setAttribute("aria-disabled", index === 0);
    for (const name of ["next", "last"]) this.part(name).setAttribute("aria-disabled", index === this.last);
    requestAnimationFrame(() => index === this.index && this.showOnceLaidOut(index));
  }

  showOnceLaidOut(index) {
    this.part("board").querySelector(".arrow")?.remove();
    drawArrow(this.part("board"), this.frame(index).better ?? []);
    const [list, current] = [this.part("moves"), this.part("moves").querySelector("[aria-current]")];
    if (current) list.scrollTo(current.offsetLeft - list.clientWidth / 2, current.offsetTop - list.clientHeight / 2);
  }

  markCurrent(index) {
    for (const each of this.root.querySelectorAll("[aria-current]")) each.removeAttribute("aria-current");
    for (const each of this.root.querySelectorAll(`[data-index="${index}"]`)) each.setAttribute("aria-current", true);
    const { lead, exact } = this.replay.frames[index];
    const outlook = lead === undefined ? "" : `: ${exact ? "" : "about "}${lead > 0 ? "+" : ""}${Math.round(lead)}${exact ? ", exactly" : ", an estimate"}`;
    this.part("lead").textContent = `Final lead of ${this.replay.players[this.replay.leader]} with good play${outlook}`;
  }

  prints(index) {
    return (this.frame(index).printed ?? []).map(([name, text]) => element("pre", "printed", element("b", "", `${name}: `), text));
  }

  scoreRow(seat) {
    const frame = this.frame(this.index);
    const [earlier, now] = [frame.earlier?.[seat], frame.scores?.[seat]];
    const hands = frame.hand === 1 && this.replay.players.length === 2 ? [now, earlier] : [earlier, now];
    const cells = [...hands, totalIn(frame, seat)].map((points) => element("td", "", points === undefined ? "–" : figure(points)));
    return element("tr", "", element("th", `by by-${seat}`, this.replay.players[seat]), ...cells);
  }

  caption(index) {
    const { players, result } = this.replay;
    const frame = this.frame(index);
    const { move, why, mistake, remarks, isHidden } = frame;
    const played = [mover(players, frame), element("b", "move", move), why ? `: ${why}. ` : ". "];
    return [
      index === this.last && element("p", "result", result),
      move && element("p", "", ...played, element("span", "bad", mistake ?? "")),
      isHidden && element("p", "remarks", `A move that ${players[this.seat]} knows only by its board.`),
      remarks && element("p", move ? "remarks" : "", remarks),
    ].filter(Boolean);
  }
}
