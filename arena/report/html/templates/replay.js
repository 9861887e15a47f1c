"use strict";
// A page that is one replay, or a few with a link to each.

const { replays, keys } = readData("replay-data");
const viewer = new Viewer(document.querySelector(".viewer"));

function follow() {
  const wanted = readMatchAddress(location.hash);
  const replay = replays.find(({ match }) => match === wanted?.match) ?? replays[0];
  const isPlaced = wanted?.match === replay.match && location.hash !== `#match-${replay.match}`;
  viewer.load(replay, keys[replay.game], { ...replay.start, ...(isPlaced && wanted) });
  for (const each of document.querySelectorAll(".replays a")) each.classList.toggle("primary", each.hash === `#match-${replay.match}`);
}

addEventListener("hashchange", follow);
follow();
