"use strict";
// A page that is one replay.

const { replay, key, start } = readData("replay-data");
const viewer = new Viewer(document.querySelector(".viewer"));

function follow() {
  const wanted = readMatchAddress(location.hash);
  viewer.load(replay, key, wanted?.match === replay.match ? wanted : start);
}

addEventListener("hashchange", follow);
follow();
