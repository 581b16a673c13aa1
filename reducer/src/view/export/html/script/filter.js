// Which mutants are shown.

const filter = {
  /** @type {Set<Verdict>} */
  verdicts: new Set(["unmeasured", report.totals.survived > 0 ? "survived" : "no_coverage"]),
  operator: "",
  text: "",
};

/** @param {Finding} finding */
function matches({ file, mutant }) {
  if (!filter.verdicts.has(mutant.verdict)) return false;
  if (filter.operator && filter.operator !== mutant.operator) return false;
  if (!filter.text) return true;
  const { id, item, reason = "", original, replacement } = mutant;
  const fields = [file.path, id, item, reason, original, replacement];
  return fields.some((field) => field.toLowerCase().includes(filter.text));
}

/** @param {() => void} changed */
function filterControls(changed) {
  const chips = VERDICTS.filter((verdict) => report.totals[verdict] > 0).map((verdict) => {
    const toggle = () => {
      if (!filter.verdicts.delete(verdict)) filter.verdicts.add(verdict);
      chip.ariaPressed = String(filter.verdicts.has(verdict));
      changed();
    };
    const number = element("b", "", figure(report.totals[verdict]));
    const chip = button(`chip ${verdict}`, toggle, number, ` ${label(verdict)}`);
    chip.ariaPressed = String(filter.verdicts.has(verdict));
    return chip;
  });

  const names = [...new Set(findings.map(({ mutant }) => mutant.operator))].sort();
  const options = names.map((name) => new Option(name, name));
  const operator = element("select", "", new Option("All operators", ""), fragment(options));
  operator.ariaLabel = "Operator";
  operator.addEventListener("change", () => {
    filter.operator = operator.value;
    changed();
  });

  const search = element("input", "");
  search.id = "search";
  search.type = "search";
  search.placeholder = "Search";
  search.ariaLabel = search.title = "Search by file, function, code, reason or id";
  search.addEventListener("input", () => {
    filter.text = search.value.trim().toLowerCase();
    changed();
  });
  return fragment([...chips, operator, search]);
}
