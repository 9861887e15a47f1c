"use strict";
// The final that starts is the one whose estimate is shown, so a change needs a new estimate first.

document.getElementById("final-options")?.addEventListener("input", ({ currentTarget }) => {
  document.getElementById("start-final")?.remove();
  currentTarget.querySelector("button").classList.add("primary");
});
