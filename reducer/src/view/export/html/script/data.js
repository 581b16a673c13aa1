// The report, as data.rs writes it.

/** @typedef {"killed" | "survived" | "no_coverage" | "unviable" | "excluded" | "unmeasured"} Verdict */
/** @typedef {Record<Verdict, number>} Totals */

/**
 * @typedef {object} Mutant
 * @property {string} id
 * @property {Verdict} verdict
 * @property {string} [reason]
 * @property {string} operator
 * @property {string} item
 * @property {number} line
 * @property {number} start A byte offset, like `end`.
 * @property {number} end
 * @property {string} original
 * @property {string} replacement
 * @property {{rank: number, why: string, tests: string[]}} [finding]
 */

/** @typedef {[line: number, sighting: string, what: string, dimension: number]} Point */
/** @typedef {{code: string, name: string, hit: number, all: number, unknown: number}} Dimension */

/**
 * @typedef {object} SourceFile
 * @property {string} path
 * @property {string | null} source
 * @property {Totals} totals
 * @property {Mutant[]} mutants
 * @property {Point[]} points
 * @property {Dimension[]} dimensions
 */

/**
 * @typedef {object} Measurement
 * @property {boolean} complete
 * @property {string | null} scope
 * @property {Totals} totals
 * @property {{outcome: "met" | "failed" | "not_applicable" | "incomplete", text: string}[]} thresholds
 * @property {Dimension[]} dimensions
 * @property {Record<string, string>} explanations
 * @property {Record<string, string>} reasons
 * @property {string} retry A command, with ID for the mutant.
 * @property {{target: string, reason: string, note: string | null, mutants: number, stale: boolean}[]} exclusions
 * @property {[string, [string, string][]][]} facts Tables of names and values, each with a title.
 * @property {SourceFile[]} files
 */

/** @typedef {{file: SourceFile, mutant: Mutant}} Entry */

/** @type {Measurement} */
const report = JSON.parse(byId("report").textContent ?? "");

/** @type {Entry[]} */
const allEntries = report.files.flatMap((file) => file.mutants.map((mutant) => ({ file, mutant })));

/** The most urgent first. @type {Verdict[]} */
const VERDICTS = ["survived", "no_coverage", "unmeasured", "killed", "unviable", "excluded"];

/** @param {string} code */
function label(code) {
  return code.replaceAll("_", " ");
}

/** Rounded down, so that nothing less than all shows as 100%. @param {number} part @param {number} all */
function percentage(part, all) {
  return all === 0 ? null : `${Math.floor((part * 1000) / all) / 10}%`;
}

/** @param {Totals} totals */
function score(totals) {
  return percentage(totals.killed, totals.killed + totals.survived);
}

/** @param {number} number */
function figure(number) {
  return number.toLocaleString("en");
}

/** @param {number} number @param {string} noun */
function count(number, noun) {
  return `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * @template Member, Key
 * @param {Member[]} entries
 * @param {(entry: Member) => Key} keyOf
 */
function group(entries, keyOf) {
  /** @type {Map<Key, Member[]>} */
  const groups = new Map();
  for (const entry of entries) {
    const members = groups.get(keyOf(entry));
    if (members) members.push(entry);
    else groups.set(keyOf(entry), [entry]);
  }
  return groups;
}

/** @param {Mutant[]} mutants */
function totalsOf(mutants) {
  /** @type {Totals} */
  const totals = { killed: 0, survived: 0, no_coverage: 0, unviable: 0, excluded: 0, unmeasured: 0 };
  for (const { verdict } of mutants) totals[verdict]++;
  return totals;
}

/** The page knows only the start of each id, so a longer one matches too. @param {string} id */
function entriesWithId(id) {
  const wanted = id.trim().toLowerCase();
  return allEntries.filter(({ mutant }) => mutant.id.startsWith(wanted) || wanted.startsWith(mutant.id));
}

/** The worst findings first, and then all else in its order. @param {Entry[]} entries */
function ranked(entries) {
  /** @param {Entry} entry */
  const rank = ({ mutant }) => mutant.finding?.rank ?? allEntries.length;
  return entries.toSorted((one, other) => rank(one) - rank(other));
}
