// The address decides what is shown, so links and the browser's history work.

/** @type {{file?: SourceFile, finding?: Finding, listing?: Listing}} */
let current = {};

/** @param {boolean} isRefiltered */
function render(isRefiltered) {
  const route = new URLSearchParams(location.hash.slice(1));
  const finding = findings.find(({ mutant }) => mutant.id === route.get("mutant"));
  const file = finding?.file ?? report.files.find(({ path }) => path === route.get("file"));
  const [page, shown] = [byId("page"), findings.filter(matches)];
  const name = ["exclusions", "run"].find((name) => route.has(name));

  let listing = current.listing;
  if (isRefiltered || !listing || file !== current.file) {
    const [source, top] = [file && Source.of(file), page.scrollTop];
    listing = file && source && new Listing(file, source);
    if (file) {
      const own = finding && !isRefiltered ? [finding] : shown.filter((it) => it.file === file);
      page.replaceChildren(filePage(file, listing?.node ?? cards(own)));
    } else {
      page.replaceChildren(name === "run" ? runPage() : name ? exclusionsPage() : overviewPage(shown));
    }
    page.scrollTop = isRefiltered ? top : 0;
  }
  current = { file, finding, listing };

  markTree(file, shown);
  for (const tab of byId("pages").querySelectorAll("a")) {
    tab.ariaCurrent = !file && tab.hash.slice(1) === (name ?? "") ? "page" : null;
  }
  if (isRefiltered) return;
  page.focus();
  if (finding) listing?.reveal(finding.mutant);
}

/** @param {1 | -1} direction */
function stepMutant(direction) {
  if (!current.listing) return stepCard(direction);
  const earlier = report.files.slice(0, report.files.indexOf(current.listing.file));
  const opening = earlier.reduce((sum, file) => sum + file.mutants.length, 0);
  let at = current.finding ? findings.indexOf(current.finding) : opening - (direction + 1) / 2;
  do at += direction;
  while (findings[at] && !matches(findings[at]));
  if (findings[at]) go({ mutant: findings[at].mutant.id });
}

/** @param {1 | -1} direction */
function stepCard(direction) {
  const places = () => [...byId("page").querySelectorAll("a")].filter((it) => it.matches(".place") && it.checkVisibility());
  const next = places().findIndex((place) => place === document.activeElement) + direction;
  if (next === places().length) byId("page").querySelector("button")?.click();
  places()[next]?.focus({ preventScroll: true });
  places()[next]?.closest(".card")?.scrollIntoView({ block: "nearest" });
}

/** @param {1 | -1} direction */
function stepFile(direction) {
  const file = report.files[(current.file ? report.files.indexOf(current.file) : -1) + direction];
  if (file) go({ file: file.path });
}

/** At once, so that a held key misses no step, and with no entry in the history. @param {Record<string, string>} route */
function go(route) {
  history.replaceState(null, "", address(route));
  render(false);
}

/** @type {Record<string, (() => void) | undefined>} */
const KEYS = {
  j: () => stepMutant(1),
  k: () => stepMutant(-1),
  "]": () => stepFile(1),
  "[": () => stepFile(-1),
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

byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});

addEventListener("hashchange", () => render(false));
byId("filters").append(filterControls(() => render(true)));
byId("tree").append(branches(report.files, 0));
render(false);
