// What the main area can show.

const CARDS_AT_ONCE = 50;
const TONES = /** @type {const} */ ({ met: "good", failed: "bad", incomplete: "bad", not_applicable: "plain" });

/** @param {Totals} totals @param {Dimension[]} dimensions */
function scoreboard(totals, dimensions) {
  /** @param {Child} name @param {string | null} value @param {Child} meter @param {string} detail */
  const tile = (name, value, meter, detail) =>
    element(
      "div",
      "tile",
      element("h2", "", name),
      value ? element("b", "", value) : element("em", "", "not applicable"),
      meter,
      element("small", "", detail),
    );
  const { killed, survived, no_coverage } = totals;
  const detail = `${figure(killed)} of ${figure(killed + survived)} killed; ${figure(no_coverage)} with no coverage`;
  const others = dimensions.map(({ code, name, hit, all, unknown }) => {
    const meter = bar([["reached", hit], ["unmeasured", unknown], ["rest", all - hit - unknown]]);
    return tile(link({ missed: code }, "", name), unknown > 0 ? "unknown" : percentage(hit, all), meter, all > 0 ? `${figure(hit)} of ${figure(all)}` : "");
  });
  return element("section", "tiles", tile("mutation score", score(totals), verdictBar(totals), detail), ...others);
}

/**
 * Fills `list`, with a button after it for the next portion.
 * @template Member
 * @param {HTMLElement} list @param {Member[]} members @param {number} portion @param {(member: Member) => Child} draw
 */
function inPortions(list, members, portion, draw) {
  let drawn = 0;
  const extendList = () => {
    extend(list, members.slice(drawn, (drawn += portion)).map(draw));
    more.textContent = `Show more of the other ${figure(members.length - drawn)}`;
    more.hidden = drawn >= members.length;
  };
  const more = button("more", extendList);
  extendList();
  return fragment([list, more]);
}

/** @param {Entry[]} shown */
function cards(shown) {
  return inPortions(element("div", ""), shown, CARDS_AT_ONCE, mutantCard);
}

/** For an id that names no one mutant. @param {string} id @param {Entry[]} found */
function lookupPage(id, found) {
  const text = found.length > 0 ? `${count(found.length, "mutant")} start with ${id}.` : `Mutant ${id} is not found in this report. An edit of its code gives a mutant a new id.`;
  return fragment([notice(found.length > 0 ? "plain" : "bad", text), cards(found)]);
}

/** @param {"good" | "bad" | "plain"} tone @param {Child} text */
function notice(tone, text) {
  return element("p", `notice ${tone}`, text);
}

/** @param {Entry[]} shown */
function overviewPage(shown) {
  const { complete, scope, totals, thresholds, dimensions, files } = report;
  const sourceless = files.filter((file) => file.source === null).length;
  const stale = report.exclusions.filter((exclusion) => exclusion.stale).length;
  const gap = `This report is incomplete, so it meets no threshold: ${count(totals.unmeasured, "mutant")} unmeasured.`;
  const lack = `The source of ${count(sourceless, "file")} was not at hand, so only the mutated spans are shown. Give --source to see them.`;
  return fragment([
    !complete && notice("bad", gap),
    ...thresholds.map(({ outcome, text }) => notice(TONES[outcome], text)),
    scope && notice("plain", scope),
    stale > 0 && notice("plain", link({ exclusions: "" }, "", `${count(stale, "stale exclusion")}: no mutant matches.`)),
    sourceless > 0 && notice("plain", lack),
    scoreboard(totals, dimensions),
    element("h1", "", `${figure(shown.length)} of ${count(allEntries.length, "mutant")}`),
    shown.length === 0 && element("p", "muted", allEntries.length > 0 ? "No mutant matches the filters." : "There was nothing to mutate."),
    cards(ranked(shown)),
  ]);
}

/** @param {SourceFile} file @param {Child} content */
function filePage(file, content) {
  return fragment([
    element("h1", "path", element("code", "", file.path)),
    scoreboard(file.totals, file.dimensions),
    file.source === null && notice("plain", "This file's source was not at hand, so only the mutated spans are shown."),
    file.points.length > 0 && legend(),
    content,
  ]);
}

function exclusionsPage() {
  const excluded = allEntries.filter(({ mutant }) => mutant.verdict === "excluded");
  const rules = report.exclusions.map(({ target, reason, note, mutants, stale }) => [
    element("code", "", target),
    reason,
    note,
    stale ? element("span", "verdict bad", "stale: matches none") : figure(mutants),
  ]);
  const reasons = [...group(excluded, ({ mutant }) => mutant.reason)].map(([reason = "", members]) => {
    const summary = element("summary", "", element("code", "", reason), ` ${count(members.length, "mutant")}. ${report.reasons[reason]}`);
    const section = element("details", "reason", summary);
    section.addEventListener("toggle", () => section.append(cards(members)), { once: true });
    return section;
  });
  return fragment([
    element("h1", "", "Excluded mutants"),
    element("p", "muted", excluded.length > 0 ? "These were not tried, and count in no score." : "No mutant is excluded."),
    ...reasons,
    rules.length > 0 && element("h1", "", "Exclusions of the policy and the source"),
    rules.length > 0 && table(["What", "Reason", "Note", "Mutants"], rules),
  ]);
}

function runPage() {
  const tables = report.facts.flatMap(([title, rows]) => [
    element("h1", "", title),
    table([], rows.map(([name, value]) => [name, element("code", "", value)])),
  ]);
  const limits =
    "Which test killed a mutant and how long that took differ from run to run, so " +
    "they are not on this page. mutare show prints them.";
  return fragment([...tables, element("p", "muted", limits)]);
}
