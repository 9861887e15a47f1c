"use strict";
// Sends what is dropped on the page or chosen in its form. Needs live.js.

const form = document.getElementById("upload");
const LITTER = /(^|\/)(\.git|\.venv|__pycache__|node_modules|\.ipynb_checkpoints)\//;
const MARKS_AN_ENVIRONMENT = /^(.*\/)(pyvenv\.cfg$|conda-meta\/)/;
const MOST_FILES = 1000;

function say(text, isBad = false) {
  Object.assign(document.getElementById("upload-state"), { textContent: text, className: isBad ? "bad" : "" });
}

// Each is a file and its path.
function send(chosen) {
  const marked = chosen.map(([, path]) => path.match(MARKS_AN_ENVIRONMENT)?.[1]);
  // One at the very top holds the bot too, and is the server's to refuse.
  const environments = [...new Set(marked)].filter((folder) => folder && !chosen.every(([, path]) => path.startsWith(folder)));
  const files = chosen.filter(([, path]) => !LITTER.test(path) && !environments.some((folder) => path.startsWith(folder)));
  const leftOut = files.length < chosen.length ? " Virtual environments and caches were left out." : "";
  const largest = Number(form.dataset.largest);
  if (!files.length) return say("There is no file in that.", true);
  if (files.length > MOST_FILES) return say(`That is more than ${MOST_FILES} files. Leave out what the bot does not use.`, true);
  const body = new FormData();
  body.append("csrf", form.elements.csrf.value);
  body.append("comment", form.elements.comment?.value ?? "");
  for (const [file, path] of files) body.append("file", file, path);
  const request = new XMLHttpRequest(); // which, unlike fetch, tells its progress
  request.open("POST", form.action);
  request.setRequestHeader("Accept", "application/json");
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => say(`Sending… ${Math.round((100 * loaded) / total)}%`);
  request.onerror = () => {
    const isLarge = files.reduce((sum, [file]) => sum + file.size, 0) > largest;
    say(isLarge ? `That is larger than ${largest >> 20} MB.` : "The upload did not arrive. Check your connection, and try again.", true);
  };
  request.onload = () => {
    if (request.status !== 202) return say(request.response?.detail ?? `The upload was turned away (${request.status}).`, true);
    const isLate = request.response.late === "yes";
    say(`Received as version ${request.response.version}${isLate ? ", after the deadline" : ""}.${leftOut}`, isLate);
    form.reset();
    keepLive();
  };
  say("Sending…");
  request.send(body);
}

async function filesIn(entry, isTop = true) {
  if (entry.isFile) return [[await new Promise((...ends) => entry.file(...ends)), entry.fullPath.slice(1)]];
  if (LITTER.test(`${entry.name}/`)) return [];
  const [reader, entries, found] = [entry.createReader(), [], []];
  // A reader gives a folder's entries a few at a time.
  for (let more; (more = await new Promise((...ends) => reader.readEntries(...ends))).length; ) entries.push(...more);
  if (!isTop && entries.some(({ name }) => ["pyvenv.cfg", "conda-meta"].includes(name))) return [];
  for (const inner of entries) if (found.length <= MOST_FILES) found.push(...(await filesIn(inner, false)));
  return found;
}

if (form) {
  form.querySelector("button").hidden = true;
  form.querySelector("label[hidden]").hidden = false;
  form.addEventListener("change", ({ target }) => {
    if (!target.files) return;
    if (target.files.length) send([...target.files].map((file) => [file, file.webkitRelativePath || file.name]));
    target.value = ""; // so that the same file can be chosen again, once it is mended
  });
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("over");
  });
  document.addEventListener("dragleave", () => form.classList.remove("over"));
  document.addEventListener("drop", async (event) => {
    event.preventDefault();
    form.classList.remove("over");
    const dropped = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry ? filesIn(entry) : [[file, file.name]];
    });
    if (dropped.length) send((await Promise.all(dropped)).flat());
  });
}
