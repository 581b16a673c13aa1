// Which mutants are shown.

function readFilter() {
  const now = route();
  const text = (now.get("search") ?? "").trim().toLowerCase();
  const usual = text ? VERDICTS : ["unmeasured", report.totals.survived > 0 ? "survived" : "no_coverage"];
  const [, path, line] = /^(.+?):(\d+)(?::\d+)?:?$/.exec(text) ?? [];
  const verdicts = new Set(now.get("show")?.split(" ") ?? usual);
  return { verdicts, operator: now.get("operator") ?? "", text, path, line: Number(line) };
}

let filter = readFilter();

/** @param {Entry} entry */
function matches({ file, mutant }) {
  if (!filter.verdicts.has(mutant.verdict)) return false;
  if (filter.operator && filter.operator !== mutant.operator) return false;
  if (!filter.text || filter.text.startsWith(mutant.id)) return true;
  if (mutant.line === filter.line && file.path.toLowerCase().endsWith(filter.path)) return true;
  const { id, item, reason = "", original, replacement } = mutant;
  const fields = [file.path, id, item, reason, original, replacement, Source.of(file)?.line(mutant.line) ?? ""];
  return fields.some((field) => field.toLowerCase().includes(filter.text));
}

/** Gives the function that makes the controls show the address. @param {() => void} changed */
function addFilterControls(changed) {
  /** @param {string} name @param {string | null} value */
  const set = (name, value) => {
    setInAddress(name, value);
    changed();
  };
  const present = VERDICTS.filter((verdict) => report.totals[verdict] > 0);
  const chips = present.map((verdict) => {
    const toggle = () => set("show", present.filter((it) => filter.verdicts.has(it) !== (it === verdict)).join(" "));
    return button(`chip ${verdict}`, toggle, element("b", "", figure(report.totals[verdict])), ` ${label(verdict)}`);
  });

  const names = [...new Set(allEntries.map(({ mutant }) => mutant.operator))].sort();
  const options = names.map((name) => new Option(name, name));
  const operator = element("select", "", new Option("All operators", ""), fragment(options));
  operator.ariaLabel = "Operator";
  operator.addEventListener("change", () => set("operator", operator.value || null));

  const search = element("input", "");
  search.id = "search";
  search.type = "search";
  search.placeholder = "Search";
  search.ariaLabel = search.title = "Search by file:line, function, code, reason or id";
  search.addEventListener("input", () => set("search", search.value || null));

  // Only a narrow screen shows this, and has the chips and the operators folded away.
  const unfold = button("unfold", () => (unfold.ariaExpanded = String(unfold.ariaExpanded !== "true")), "Filters");
  unfold.ariaExpanded = "false";
  extend(byId("filters"), [unfold, ...chips, operator, search]);
  return () => {
    chips.forEach((chip, index) => (chip.ariaPressed = String(filter.verdicts.has(present[index]))));
    operator.value = filter.operator;
    if (search.value !== (route().get("search") ?? "")) search.value = route().get("search") ?? "";
  };
}
