// The only place where text enters the page, and it always enters as text.

/** @typedef {Node | string | false | null | undefined} Child */

/** What a browser would hide, or let reorder the text around it. */
const UNSEEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {Child[]} children
 */
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  return extend(made, children);
}

/**
 * @template {ParentNode} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
function extend(parent, children) {
  for (const child of children) {
    if (typeof child === "string") {
      parent.append(child.replace(UNSEEN, (unseen) => `\\u{${unseen.charCodeAt(0).toString(16)}}`));
    } else if (child) {
      parent.append(child);
    }
  }
  return parent;
}

/** For more children than a call has room for. @param {Child[]} children */
function fragment(children) {
  return extend(document.createDocumentFragment(), children);
}

/** @param {string} id */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} classes @param {() => void} act @param {Child[]} children */
function button(classes, act, ...children) {
  const made = element("button", classes, ...children);
  made.addEventListener("click", act);
  return made;
}

/** @param {Child[]} headings @param {Child[][]} rows */
function table(headings, rows) {
  const head = element("tr", "", ...headings.map((heading) => element("th", "", heading)));
  const body = rows.map((row) => element("tr", "", ...row.map((cell) => element("td", "", cell))));
  return element("table", "", headings.length > 0 && head, fragment(body));
}

/** @param {[string, number][]} parts The class and the size of each. */
function bar(parts) {
  const made = element("span", "bar");
  for (const [classes, size] of parts.filter(([, size]) => size > 0)) {
    made.appendChild(element("i", classes)).style.flexGrow = String(size);
  }
  return made;
}

/** @param {Totals} totals */
function verdictBar(totals) {
  /** @type {Verdict[]} */
  const shown = ["killed", "survived", "no_coverage", "unmeasured"];
  const made = bar(shown.map((verdict) => [verdict, totals[verdict]]));
  made.title = shown.map((verdict) => `${totals[verdict]} ${label(verdict)}`).join(", ");
  return made;
}
