// One mutant, among the lines of its file or on a card of its own.

const SHOWN_LINES = 5;
const SHOWN_CONTEXT = 160;

/**
 * What a mutant takes out and puts in, and the rest of the line on each side.
 * @param {Entry} entry
 */
function edit({ file, mutant }) {
  const source = Source.of(file);
  if (!source) {
    const none = () => "";
    return { indent: "", lead: none, old: mutant.original, tail: none };
  }
  const [start, end] = [source.positions[mutant.start], source.positions[mutant.end]];
  const [first, last] = [source.starts[mutant.line - 1] ?? start, source.lineEnd(end)];
  const indent = /^[ \t]*/.exec(source.text.slice(first, start))?.[0] ?? "";
  const from = Math.max(first + indent.length, start - SHOWN_CONTEXT);
  const to = Math.min(last, end + SHOWN_CONTEXT);
  return {
    indent,
    lead: () => fragment([from > first + indent.length && "…", source.paint(from, start)]),
    old: source.text.slice(start, end),
    tail: () => fragment([source.paint(end, to), to < last && "…"]),
  };
}

/** The first lines of some code, moved left by `indent`. @param {string} code @param {string} indent */
function excerpt(code, indent) {
  const lines = code.split(/\r?\n/);
  const kept = lines.length > SHOWN_LINES + 1 ? lines.slice(0, SHOWN_LINES) : lines;
  const text = kept.join("\n").replaceAll(`\n${indent}`, "\n");
  return kept === lines ? text : `${text}\n… ${lines.length - SHOWN_LINES} more lines `;
}

/** @param {Mutant} mutant */
function about(mutant) {
  const verdict = label(mutant.verdict) + (mutant.reason ? `: ${mutant.reason}` : "");
  return element(
    "span",
    "about",
    element("span", "operator", mutant.operator),
    element("code", "id", mutant.id),
    element("span", "verdict", verdict),
  );
}

/** Which test is missing, or why the mutant is excluded. @param {Mutant} mutant */
function advice({ finding, reason }) {
  if (reason) return element("p", "advice", report.reasons[reason]);
  if (!finding) return null;
  const tests = finding.tests.length > 0 && element("span", "", " Nearest tests: ", element("code", "", finding.tests.join(", ")));
  return element("p", "advice", `${report.explanations[finding.why]}.`, tests);
}

/** @param {Entry} entry */
function mutantCard(entry) {
  const { file, mutant } = entry;
  const { indent, lead, old, tail } = edit(entry);
  /** @param {"del" | "ins"} tag @param {string} code */
  const side = (tag, code) =>
    element("code", `side ${tag}`, lead(), element(tag, "", excerpt(code, indent)), tail());
  const place = link({ mutant: mutant.id }, "place", `${file.path}:${mutant.line}`);
  const title = element("div", "title", place, element("code", "item", mutant.item), about(mutant));
  const sides = [side("del", old), side("ins", mutant.replacement)];
  const card = element("article", `card ${mutant.verdict}`, title, ...sides, advice(mutant));
  card.dataset.id = mutant.id;
  return card;
}

/** To stand under the line where the mutant starts. @param {Entry} entry */
function mutantRow(entry) {
  const { mutant } = entry;
  const { indent, lead, old, tail } = edit(entry);
  const lines = old.split(/\r?\n/);
  const brief = lines.length > 1 ? `${lines[0]} … ${lines.at(-1)?.trim()}` : old;
  const taken = brief && element("del", "", brief);
  const put = mutant.replacement && element("ins", "", excerpt(mutant.replacement, ""));
  const code = element("code", "", indent, lead(), taken, put, tail());
  const row = element("div", `mutant ${mutant.verdict}`, code, about(mutant), advice(mutant));
  row.dataset.id = mutant.id;
  row.id = `mutant-${mutant.id}`;
  row.tabIndex = -1;
  return row;
}
