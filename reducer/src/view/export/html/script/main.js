// The address decides what is shown, so links and the browser's history work.

const SAVE_AFTER_MILLISECONDS = 100;

/** `key` stands for all that the page was drawn from. @type {{key?: string, file?: SourceFile, listing?: Listing}} */
let current = {};

/** The pages that are no file, by the word that names each in an address. @type {Record<string, (value: string) => Node>} */
const PAGES = {
  functions: () => figuresPage("functions", functionRows()),
  files: () => figuresPage("files", fileRows()),
  missed: pointsPage,
  exclusions: exclusionsPage,
  run: runPage,
};

/** Draws the page, unless it is there already. */
function draw() {
  const now = route();
  filter = readFilter();
  showFilter();
  document.documentElement.style.colorScheme = ["light", "dark"].find((it) => it === now.get("theme")) ?? "";
  const id = now.get("mutant");
  const entry = id ? selected() : undefined;
  const file = entry?.file ?? report.files.find(({ path }) => path === now.get("file"));
  const [source, shown] = [file && Source.of(file), allEntries.filter(matches)];
  const name = Object.keys(PAGES).find((it) => now.has(it));
  const place = source ? [file?.path] : [file?.path, id, name, name && now.get(name), now.get("sort")];
  const key = JSON.stringify([place, [...filter.verdicts], filter.operator, filter.text]);
  if (key !== current.key) {
    const listing = file && source && new Listing(file, source);
    const content = () => {
      if (file) return filePage(file, listing?.node ?? cards(entry ? [entry] : shown.filter((it) => it.file === file)));
      if (id) return lookupPage(id, entriesWithId(id));
      return name ? PAGES[name](now.get(name) ?? "") : overviewPage(shown);
    };
    byId("page").replaceChildren(content());
    current = { key, file, listing };
  }
  markTree(file, shown);
  markSelection();
  refreshLinks();
  for (const tab of byId("pages").querySelectorAll("a")) {
    tab.ariaCurrent = !file && !id && tab.dataset.place === (name ?? "") ? "page" : null;
  }
}

/** Goes to the place that the address names, or else to where the reader was. */
function arrive() {
  draw();
  const [page, entry, line] = [byId("page"), selected(), Number(route().get("line"))];
  const top = Number(history.state) || 0;
  page.focus();
  drawUntil(() => page.scrollHeight >= top + page.clientHeight);
  page.scrollTop = top;
  if (current.listing && entry) current.listing.reveal(entry.mutant);
  else if (current.listing && line) current.listing.open(line);
  else if (entry && top === 0) revealCard(entry.mutant.id);
  markSelection();
}

function savePosition() {
  history.replaceState(byId("page").scrollTop, "");
}

/** At once, so that a held key misses no step, and with no entry in the history. @param {Place} place */
function go(place) {
  history.replaceState(null, "", address(place));
  arrive();
}

/** @param {1 | -1} direction */
function stepMutant(direction) {
  if (!current.listing) return stepCard(direction);
  const earlier = report.files.slice(0, report.files.indexOf(current.listing.file));
  const [opening, entry] = [earlier.reduce((sum, file) => sum + file.mutants.length, 0), selected()];
  let at = entry ? allEntries.indexOf(entry) : opening - (direction + 1) / 2;
  do at += direction;
  while (allEntries[at] && !matches(allEntries[at]));
  if (allEntries[at]) go({ mutant: allEntries[at].mutant.id });
}

/** @param {1 | -1} direction */
function stepFile(direction) {
  const file = report.files[(current.file ? report.files.indexOf(current.file) : -1) + direction];
  if (file) go({ file: file.path });
}

/** @type {Record<string, (() => void) | undefined>} */
const KEYS = {
  j: () => stepMutant(1),
  k: () => stepMutant(-1),
  "]": () => stepFile(1),
  "[": () => stepFile(-1),
  c: () => copy("id"),
  r: () => copy("command"),
  "/": () => byId("search").focus(),
};

addEventListener("keydown", (event) => {
  const act = KEYS[event.key];
  if (event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement) {
    if (event.key === "Escape" || event.key === "Enter") byId("page").focus();
  } else if (act && !event.metaKey && event.ctrlKey === event.altKey) {
    // Control and Alt together are AltGr, which some keyboards need for brackets.
    event.preventDefault();
    act();
  }
});

for (const action of byId("actions").querySelectorAll("button")) {
  action.addEventListener("click", () => KEYS[action.getAttribute("aria-keyshortcuts") ?? ""]?.());
}

addEventListener("click", ({ target, isTrusted }) => {
  if (isTrusted) savePosition();
  const id = target instanceof Element && target.closest("[data-id]")?.getAttribute("data-id");
  if (!id) return;
  if (current.listing) history.replaceState(history.state, "", address({ mutant: id }));
  else setInAddress("at", id);
  markSelection();
});

let saving = 0;
byId("page").addEventListener("scroll", () => {
  clearTimeout(saving);
  saving = setTimeout(savePosition, SAVE_AFTER_MILLISECONDS);
});

byId("theme").addEventListener("click", () => {
  const theme = route().get("theme");
  const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  setInAddress("theme", isDark ? "light" : "dark");
  draw();
});

addEventListener("hashchange", arrive);
const showFilter = addFilterControls(() => {
  const top = byId("page").scrollTop;
  draw();
  byId("page").scrollTop = top;
});
byId("tree").append(branches(report.files, 0));
arrive();
