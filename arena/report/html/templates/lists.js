"use strict";
// What the report's small dialog lists for an address: a pair's matches, or a bot in brief. Needs tables.js.

const { replays, keys, shapes } = readData("replay-data");

const replayCommand = (number) => element("code", "", `arena replay --match ${number} --format html`);

function matchItem(label, number) {
  const text = `${label}: match ${number}`;
  if (!replays[number]) return element("li", "", `${text} is not in this file. To see it: `, replayCommand(number));
  return element("li", "", link(`#match-${number}`, text), element("div", "muted", replays[number].result));
}

const matchItems = (labelled) => labelled.filter(([, number]) => number).map((each) => matchItem(...each));

function absentMatch(number) {
  const title = `Match ${number}`;
  if (number < 1 || number > lastMatch) {
    const held = lastMatch ? `Its matches go from 1 to ${lastMatch}.` : "None has been played.";
    return { title, about: `This run has no match ${number}. ${held}`, items: [] };
  }
  const about = `This file holds only some of the matches, and not this one.${hasGaps ? " The run is partial, so it may not have been played yet." : ""}`;
  return { title, about, items: [element("li", "", "To see it: ", replayCommand(number))] };
}

function pairList(game, rank, otherRank) {
  const [name, other] = [rank, otherRank].map((each) => botNames[game.bots[each - 1]]);
  const pair = game.pairs[`${Math.min(rank, otherRank)}-${Math.max(rank, otherRank)}`];
  if (!pair) return null;
  const [upperWins, draws, lowerWins, bothAtFault, closest, forUpper, forLower, forfeit] = pair;
  const [won, lost, win, loss] = rank < otherRank ? [upperWins, lowerWins, forUpper, forLower] : [lowerWins, upperWins, forLower, forUpper];
  return {
    title: `${name} against ${other}`,
    about: `${name} won ${won}, drew ${draws} and lost ${lost + bothAtFault}.`,
    items: matchItems([[`Widest win for ${name}`, win], [`Widest win for ${other}`, loss], ["Closest", closest], ["First forfeit", forfeit]]),
  };
}

// How sure a place is, from the figures in the ranking's own row.
function placeInBrief(table, rank) {
  const figure = (key) => table.figure(rank, key);
  const range = figure("could_rank").replace("–", " to ");
  const sure = figure("share") === "–" ? "It has no rated match to go by."
    : range.includes(" to ") ? `On other deals it could rank anywhere from ${range}.` : "Other deals would hardly change that.";
  return `It is number ${figure("rank")} of ${table.size.toLocaleString("en")}. ${sure} It won ${figure("wins")}, drew ${figure("draws")} and lost ${figure("losses")}.`;
}

function botInBrief(index, rank) {
  const game = games[index];
  if (!game.briefs[rank]) return null;
  const [loss, forfeit, reason] = game.briefs[rank];
  return {
    title: botNames[game.bots[rank - 1]],
    about: placeInBrief(rankingTables[index], rank),
    items: matchItems([["A loss to learn from", loss], [`First forfeit (${reason})`, forfeit]]),
  };
}

function botOverall(rank) {
  const bot = overall[rank - 1];
  if (bot === undefined) return null;
  const items = games.flatMap((game, index) => {
    const place = game.bots.indexOf(bot) + 1;
    if (!place) return [];
    const figure = (key) => rankingTables[index].figure(place, key);
    const item = element("li", "", link(`#bot-${index}-${place}`, `${game.name}: number ${figure("rank")}`));
    const forfeits = figure("forfeits");
    if (forfeits !== "0") item.append(" · ", link(`#forfeits-${index}-${place}`, `${forfeits} forfeited`));
    return [item];
  });
  return { title: botNames[bot], about: placeInBrief(rankingTables.overall, rank), items };
}

// Null where the address names no list.
function listAt(hash) {
  const [kind, game, ...ranks] = hash.slice(1).split("-");
  const [rank, otherRank] = ranks.map(Number);
  const aboutBot = kind === "bot" || kind === "forfeits";
  if (readMatchAddress(hash)) return absentMatch(Number(game));
  if (aboutBot && game === "overall") return botOverall(rank);
  if (!games[Number(game)]) return null;
  return aboutBot ? botInBrief(Number(game), rank) : kind === "pair" ? pairList(games[Number(game)], rank, otherRank) : null;
}
