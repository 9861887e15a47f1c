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
      previous: () => this.go(this.index - 1),
      next: () => this.go(this.index + 1),
      last: () => this.go(this.last),
      play: () => (this.playing ? this.pause() : this.play()),
      mistake: () => this.go(this.mistakes.find((index) => index > this.index) ?? this.mistakes[0]),
      rules: () => this.showKey(!root.classList.contains("key-open")),
      copy: () => this.copyLink(),
    };
    for (const [name, action] of Object.entries(actions)) this.part(name).addEventListener("click", action);
    this.part("slider").addEventListener("input", (event) => this.go(Number(event.target.value)));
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
  load(replay, key, { hand = 1, move = 0 } = {}) {
    this.stop();
    this.replay = replay;
    const { players, frames } = replay;
    this.last = frames.length - 1;
    this.mistakes = frames.flatMap((frame, index) => (frame.mistake ? [index] : []));
    this.part("title").textContent = `${players[0]} against ${players[1]}`;
    this.part("slider").max = this.last;
    this.part("mistake").hidden = !this.mistakes.length;
    this.part("marks").replaceChildren(...this.mistakes.map((index) => {
      const dot = element("i");
      dot.style.left = `${(100 * index) / this.last}%`;
      return dot;
    }));
    this.part("terms").replaceChildren(...[...key, ...keyToMarks(frames[0])]
      .flatMap(([term, meaning]) => [element("dt", "", term), element("dd", "", meaning)]));
    this.part("transcript").replaceChildren(...frames.map((_, index) => element("li", "", ...this.caption(index))));
    this.showKey(false);
    const start = frames.findIndex((frame) => frame.hand === hand);
    this.show(start < 0 ? 0 : start + move);
  }

  // Before the viewer is hidden: it must not go on moving, or change the address.
  stop() {
    this.pause();
    clearTimeout(this.addressTimer);
    this.addressTimer = null;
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
    this.moveTo(this.index === this.last && !this.playing ? 0 : this.index + 1);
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
    const cards = button ? drawOpenPile(this.replay.frames[this.index], Number(button.dataset.place)) : [];
    this.part("open-pile").replaceChildren(...cards);
    this.part("open-pile").hidden = !button;
  }

  show(wanted) {
    const { replay } = this;
    const index = (this.index = Math.min(Math.max(wanted, 0), this.last));
    const { hand, move } = this.position();
    if (this.part("board").contains(document.activeElement)) this.part("slider").focus();
    this.part("board").replaceChildren(...drawBoard(replay, index));
    this.showPile(null);
    this.part("caption").replaceChildren(...this.caption(index));
    this.part("caption").scrollTop = 0;
    this.part("scores").replaceChildren(...replay.players.map((_, seat) => this.scoreRow(seat)));
    const round = replay.round ? `, round ${replay.round}` : "";
    this.part("about").textContent = `Hand ${hand}, move ${move} · ${replay.game} · match ${replay.match}${round}`;
    this.part("slider").value = index;
    this.part("slider").setAttribute("aria-valuetext", `Hand ${hand}, move ${move}`);
    this.part("copy").textContent = "Copy link";
    this.part("address").hidden = true;
    for (const name of ["first", "previous"]) this.part(name).setAttribute("aria-disabled", index === 0);
    for (const name of ["next", "last"]) this.part(name).setAttribute("aria-disabled", index === this.last);
  }

  scoreRow(seat) {
    const { scores, earlier } = this.replay.frames[this.index];
    const hands = earlier ? [earlier[seat], scores[seat]] : [scores[seat], "–"];
    const cells = [...hands, scores[seat] + (earlier?.[seat] ?? 0)].map((points) => element("td", "", String(points)));
    return element("tr", "", element("th", "", this.replay.players[seat]), ...cells);
  }

  caption(index) {
    const { players, frames, result } = this.replay;
    const { by, move, why, mistake, remarks, printed = [] } = frames[index];
    const played = [`${players[by]} plays `, element("b", "move", move), why ? `: ${why}. ` : ". "];
    return [
      index === this.last && element("p", "result", result),
      move && element("p", "", ...played, element("span", "bad", mistake ?? "")),
      remarks && element("p", move ? "remarks" : "", remarks),
      ...printed.map(([name, text]) => element("pre", "printed", element("b", "", `${name}: `), text)),
    ].filter(Boolean);
  }
}
