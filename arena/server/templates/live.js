"use strict";
// Keeps each part that is marked data-live up to date, by asking for the same page again.
// The mark's value, if it has one, is the seconds between requests. Needs site.js.

const USUAL_SECONDS = 3;
const FOCUSABLE = "a, button, summary, [tabindex]";
const served = new Map(); // each part's markup as it last came, before its times were made local
let pageTag = null;
let liveTimer = null;

const liveParts = () => [...document.querySelectorAll("[data-live]")];
const signature = (control) => [control.tagName, control.href ?? control.form?.action, control.ariaLabel].join();

function markOwnTeam(part) {
  for (const row of part.querySelectorAll("[data-team]")) row.classList.toggle("own", row.dataset.team === part.dataset.own);
}

// With the reader's focus and scrolling where they were.
function replacePart(part, fresh) {
  const focused = part.contains(document.activeElement) && signature(document.activeElement);
  const scrolled = new Map([...part.querySelectorAll(".scroll")].map((box) => [box.ariaLabel, [box.scrollLeft, box.scrollTop]]));
  const chosen = [...part.querySelectorAll("select[data-chosen]")].map(({ name, value }) => [name, value]);
  part.replaceChildren(...fresh.childNodes);
  for (const [name, value] of chosen) Object.assign(part.querySelector(`select[name=${name}]`) ?? { dataset: {} }, { value }).dataset.chosen = "";
  showOwnTimes(part);
  markOwnTeam(part);
  for (const box of part.querySelectorAll(".scroll")) box.scrollTo(...(scrolled.get(box.ariaLabel) ?? [0, 0]));
  if (focused) [...part.querySelectorAll(FOCUSABLE)].find((control) => signature(control) === focused)?.focus({ preventScroll: true });
}

async function updateParts() {
  const response = await fetch(location.href, { headers: pageTag ? { "If-None-Match": pageTag } : {} });
  if (response.status === 401) return location.reload();
  if (response.status === 304) return;
  if (!response.ok) throw new Error(response.statusText);
  pageTag = response.headers.get("ETag");
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of liveParts()) {
    const fresh = page.getElementById(part.id);
    const markup = fresh?.innerHTML;
    if (!fresh || markup === served.get(part.id)) continue;
    // Not under a pointer that is pressing a link, or while the reader is copying from it or filling it in.
    if (part.matches(":active") || part.querySelector(":is(input, select):focus, details[open]") || (!getSelection().isCollapsed && part.contains(getSelection().anchorNode))) {
      pageTag = null;
      continue;
    }
    served.set(part.id, markup);
    replacePart(part, fresh);
    if ("live" in fresh.dataset) part.dataset.live = fresh.dataset.live;
    else delete part.dataset.live;
  }
}

async function keepLive(now = true) {
  if (now && !document.hidden) {
    const reached = await updateParts().then(() => true, () => false);
    document.getElementById("offline").hidden = reached;
  }
  clearTimeout(liveTimer);
  // A part that is marked 0 is no reason to ask, but takes what comes.
  const seconds = liveParts().filter((part) => part.dataset.live !== "0").map((part) => Number(part.dataset.live) || USUAL_SECONDS);
  if (seconds.length) liveTimer = setTimeout(keepLive, 1000 * Math.min(...seconds));
}

liveParts().forEach(markOwnTeam);
keepLive(false);
document.addEventListener("visibilitychange", () => liveParts().length && keepLive());
document.addEventListener("change", ({ target }) => (target.dataset.chosen = ""));
document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
