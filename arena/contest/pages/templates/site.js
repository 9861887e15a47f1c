"use strict";
// Shows each time in the reader's own zone, unless the page names one for all. Needs dom.js.

const PARTS = { day: "numeric", month: "short", year: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" };
const OWN_TIME = new Intl.DateTimeFormat(undefined, PARTS);
const TO_THE_SECOND = new Intl.DateTimeFormat(undefined, { ...PARTS, second: "2-digit" });

function timeLeft(milliseconds) {
  if (milliseconds <= 0) return "passed";
  const minutes = Math.floor(milliseconds / 60000);
  if (minutes >= 2880) return `${Math.floor(minutes / 1440)} days left`;
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min left`;
  return minutes ? `${minutes} min left` : "under a minute left";
}

function showOwnTimes(root = document, selector = "time[datetime]") {
  for (const time of root.querySelectorAll(selector)) {
    const when = new Date(time.dateTime);
    time.querySelector(".left")?.remove();
    if (!("zone" in document.body.dataset)) time.textContent = ("seconds" in time.dataset ? TO_THE_SECOND : OWN_TIME).format(when);
    if ("countdown" in time.dataset) time.append(element("span", "left", timeLeft(when - Date.now())));
  }
}

showOwnTimes();
setInterval(() => showOwnTimes(document, "time[data-countdown]"), 10000);
