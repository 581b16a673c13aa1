// The files, by folder, with their scores.

/** @param {string} name @param {SourceFile[]} files */
function treeRow(name, files) {
  const totals = totalsOf(files.flatMap((file) => file.mutants));
  const figure = element("span", "figure", score(totals) ?? "n/a");
  return fragment([element("span", "name", name), verdictBar(totals), figure]);
}

/** @type {Map<SourceFile, HTMLAnchorElement>} */
const treeLinks = new Map();

/**
 * @param {SourceFile[]} files
 * @param {number} known How much of their paths they share.
 * @returns {HTMLElement}
 */
function branches(files, known) {
  const byName = group(files, ({ path }) => path.slice(known, path.indexOf("/", known) + 1 || undefined));
  const entries = [...byName].map(([name, inside]) => {
    if (!name.endsWith("/")) {
      const leaf = link({ file: inside[0].path }, "", treeRow(name, inside));
      leaf.title = inside[0].path;
      treeLinks.set(inside[0], leaf);
      return element("li", "", leaf);
    }
    const summary = element("summary", "", treeRow(name, inside));
    const folder = element("details", "", summary, branches(inside, known + name.length));
    folder.open = true;
    return element("li", "", folder);
  });
  return element("ul", "", fragment(entries));
}

/** @param {SourceFile | undefined} current @param {Entry[]} shown */
function markTree(current, shown) {
  const lit = new Set(shown.map(({ file }) => file));
  for (const [file, leaf] of treeLinks) {
    leaf.classList.toggle("quiet", !lit.has(file));
    leaf.ariaCurrent = file === current ? "page" : null;
    if (file === current) leaf.scrollIntoView({ block: "nearest" });
  }
}
