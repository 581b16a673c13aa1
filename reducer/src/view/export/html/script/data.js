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
 */

/** @typedef {[line: number, sighting: string, what: string]} Point */
/** @typedef {{name: string, hit: number, all: number, unknown: number}} Dimension */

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
 * @property {{target: string, reason: string, note: string | null, mutants: number, stale: boolean}[]} exclusions
 * @property {[string, [string, string][]][]} facts Tables of names and values, each with a title.
 * @property {SourceFile[]} files
 */

/** @typedef {{file: SourceFile, mutant: Mutant}} Finding */

/** @type {Measurement} */
const report = JSON.parse(byId("report").textContent ?? "");

/** @type {Finding[]} */
const findings = report.files.flatMap((file) => file.mutants.map((mutant) => ({ file, mutant })));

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
 * @template Entry, Key
 * @param {Entry[]} entries
 * @param {(entry: Entry) => Key} keyOf
 */
function group(entries, keyOf) {
  /** @type {Map<Key, Entry[]>} */
  const groups = new Map();
  for (const entry of entries) {
    const members = groups.get(keyOf(entry));
    if (members) members.push(entry);
    else groups.set(keyOf(entry), [entry]);
  }
  return groups;
}
