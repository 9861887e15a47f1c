"use strict";
// The final that starts is the one whose estimate is shown, so a change needs a new estimate first.

document.getElementById("final-options")?.addEventListener("input", ({ currentTarget }) => {
  document.getElementById("start-final")?.replaceChildren("Update the estimate, and you can then start the final.");
  currentTarget.querySelector("button").classList.add("primary");
});
