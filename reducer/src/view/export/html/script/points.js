// The points of one dimension that no test reaches.

/** @type {[tone: string, meaning: string][]} */
const GUTTER = [
  ["reached", "every point of the line is reached"],
  ["partly", "some are"],
  ["missed", "none is"],
];

/** @type {Record<string, string | undefined>} */
const MEANINGS = {
  mcdc:
    "A condition has MC/DC when two runs of its decision differ in that condition alone, and so in their outcome. " +
    "In a witness, T is a condition that was true, F one that was false, and - one that was skipped.",
  traps: "A trap is a place that can fail. Its passing and its failing count apart, so each that fails here is an error path that no test takes.",
};

function legend() {
  const keys = GUTTER.map(([tone, meaning]) => element("span", `key ${tone}`, meaning));
  return element("p", "legend", "Beside a line's number:", ...keys);
}

/** @param {string} code */
function pointsPage(code) {
  const chosen = Math.max(0, report.dimensions.findIndex((it) => it.code === code));
  const tabs = report.dimensions.map(({ code, name, hit, all }, index) => {
    const tab = link({ missed: code }, "tab", `${name} `, element("b", "", figure(all - hit)));
    tab.ariaCurrent = index === chosen ? "true" : null;
    return tab;
  });
  const missed = report.files.flatMap((file) =>
    file.points.filter(([, seen, , dimension]) => seen === "missed" && dimension === chosen).map((point) => ({ file, point })),
  );
  /** @param {(typeof missed)[number]} miss */
  const draw = ({ file: { path }, point: [line, , what] }) =>
    element("div", "miss", link({ file: path, line: String(line) }, "place", `${path}:${line}`), element("code", "", what));
  const meaning = MEANINGS[report.dimensions[chosen].code];
  return fragment([
    element("h1", "", "What no test reaches"),
    element("nav", "tabs", ...tabs),
    meaning !== undefined && element("p", "legend", meaning),
    missed.length === 0 && element("p", "muted", "Nothing of this kind is known to be missed."),
    inPortions(element("div", ""), missed, ROWS_AT_ONCE, draw),
  ]);
}
