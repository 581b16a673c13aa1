// Tables of figures by function or by file, which any column can sort.

const ROWS_AT_ONCE = 200;

/** @typedef {{name: string, path: string, place: Place, totals: Totals}} Row */

/** Each column's key for sorting. The first click on it puts the worst first. @type {Record<string, (row: Row) => number | string>} */
const COLUMNS = {
  name: ({ name }) => name,
  score: ({ totals }) => totals.killed / (totals.killed + totals.survived) || (totals.survived > 0 ? 0 : 2),
  killed: ({ totals }) => -totals.killed,
  survived: ({ totals }) => -totals.survived,
  no_coverage: ({ totals }) => -totals.no_coverage,
};

/** @returns {Row[]} */
function functionRows() {
  return report.files.flatMap((file) =>
    [...group(file.mutants, ({ item }) => item)].map(([name, mutants]) => {
      const first = mutants.find((mutant) => mutant.finding) ?? mutants[0];
      return { name, path: file.path, place: { mutant: first.id }, totals: totalsOf(mutants) };
    }),
  );
}

/** @returns {Row[]} */
function fileRows() {
  return report.files.map(({ path, totals }) => ({ name: path, path: "", place: { file: path }, totals }));
}

/** @param {"functions" | "files"} page @param {Row[]} rows */
function figuresPage(page, rows) {
  const asked = route().get("sort") ?? "";
  const column = Object.keys(COLUMNS).find((name) => [name, `-${name}`].includes(asked)) ?? "survived";
  const [key, direction] = [COLUMNS[column], asked === `-${column}` ? -1 : 1];
  rows.sort((one, other) => direction * (Number(key(one) > key(other)) - Number(key(one) < key(other))));
  const headings = Object.keys(COLUMNS).map((name) => {
    const sort = name === column && direction === 1 ? `-${name}` : name;
    const arrow = name === column && (direction === 1 ? " ▾" : " ▴");
    return link({ [page]: "", sort }, "sort", name === "name" ? page.slice(0, -1) : label(name), arrow);
  });
  const figures = table(headings, []);
  figures.className = "figures";
  /** @param {Row} row */
  const draw = ({ name, path, place, totals }) => {
    const where = link(place, "place", element("code", "", name), path && element("small", "", path));
    const numbers = [totals.killed, totals.survived, totals.no_coverage].map(figure);
    return element("tr", "", ...[where, score(totals) ?? "n/a", ...numbers].map((cell) => element("td", "", cell)));
  };
  return fragment([element("h1", "", count(rows.length, page.slice(0, -1))), inPortions(figures, rows, ROWS_AT_ONCE, draw)]);
}
