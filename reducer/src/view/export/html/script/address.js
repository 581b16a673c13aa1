// The address holds all that is shown: a place, and the settings that go along to the next one.

const SETTINGS = /** @type {const} */ (["show", "operator", "search", "theme"]);

/** @typedef {Record<string, string>} Place */

function route() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @param {Place | string} place */
function address(place) {
  const [now, next] = [route(), new URLSearchParams(place)];
  for (const name of SETTINGS) {
    const value = now.get(name);
    if (value !== null) next.set(name, value);
  }
  return `#${next}`;
}

/** @param {Place} place @param {string} classes @param {Child[]} children */
function link(place, classes, ...children) {
  const made = element("a", classes, ...children);
  made.dataset.place = String(new URLSearchParams(place));
  made.href = address(place);
  return made;
}

/** Gives every link the settings of now. */
function refreshLinks() {
  for (const anchor of document.querySelectorAll("a")) anchor.href = address(anchor.dataset.place ?? "");
}

/** With no entry in the history. @param {string} name @param {string | null} value */
function setInAddress(name, value) {
  const next = route();
  if (value === null) next.delete(name);
  else next.set(name, value);
  history.replaceState(history.state, "", `#${next}`);
}
