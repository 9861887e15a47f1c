"use strict";
// Strings become text nodes, so nothing from a bot is ever read as HTML.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function link(address, ...children) {
  const made = element("a", "", ...children);
  made.href = address;
  return made;
}

const readData = (id) => JSON.parse(document.getElementById(id).textContent);
