// A file's text, with its lines and its colours. Colours are a guess from the file's name.

/** @param {string} comment @param {string} text @param {string} keywords */
function lexer(comment, text, keywords) {
  const keyword = String.raw`\b(?:${keywords.replaceAll(" ", "|")})\b`;
  const kinds = [comment, text, keyword, String.raw`\b\d\w*(?:\.\d\w*)?`, String.raw`\b[A-Z]\w*`];
  return new RegExp(kinds.map((kind) => `(${kind})`).join("|"), "gu");
}

/** In the order of a lexer's groups. */
const TOKENS = ["", "comment", "string", "keyword", "number", "type"];
const SLASHES = String.raw`//.*|/\*[^]*?(?:\*/|$)`;
const DOUBLE = String.raw`"(?:\\[^]|[^"\\])*"?`;
const QUOTES = String.raw`"""[^]*?(?:"""|$)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const COMMON =
  "and break case catch class const continue def do elif else end false False fi for from func " +
  "function if import in let new nil None not null or return static struct switch then throw " +
  "true True try var void while";

/** @type {[RegExp, RegExp][]} */
const LEXERS = [
  [
    /\.rs$/,
    lexer(
      SLASHES,
      String.raw`\b[bc]?r(?:"[^"]*"?|#+"[^]*?(?:"#+|$))|${DOUBLE}|'(?:\\.[^'\n]{0,8}|[^'\\])'`,
      "as async await break const continue crate dyn else enum extern false fn for if impl in " +
        "let loop match mod move mut pub ref return self static struct super trait true type " +
        "unsafe use where while",
    ),
  ],
  [
    /\.exs?$/,
    lexer(
      String.raw`(?<!\?)#.*`,
      String.raw`\B\?\\?.|${QUOTES}|(?<![\w:]):\w+[?!]?`,
      String.raw`after alias and case catch cond def\w* do else end false fn for if import in nil ` +
        "not or quote raise receive require rescue true try unless use when with",
    ),
  ],
  [/\.(py|rb|sh|bash|pl|r|jl|tcl|toml|ya?ml)$/i, lexer(String.raw`(?<![$\w{])#.*`, QUOTES, COMMON)],
];
const ANY_LEXER = lexer(SLASHES, QUOTES, COMMON);

class Source {
  /** @type {Map<SourceFile, Source>} */
  static #known = new Map();

  /** @param {SourceFile} file */
  static of(file) {
    if (file.source !== null && !Source.#known.has(file)) {
      Source.#known.set(file, new Source(file.path, file.source));
    }
    return Source.#known.get(file);
  }

  /** @param {string} path @param {string} text */
  constructor(path, text) {
    this.text = text;
    /** Where each line starts. */
    this.starts = [text.startsWith("\ufeff") ? 1 : 0];
    for (const found of text.matchAll(/\n(?!$)/g)) this.starts.push(found.index + 1);

    this.tokens = new Uint8Array(text.length);
    for (const found of text.matchAll(LEXERS.find(([name]) => name.test(path))?.[1] ?? ANY_LEXER)) {
      const token = found.findLastIndex((group) => group !== undefined);
      this.tokens.fill(token, found.index, found.index + found[0].length);
    }

    const bytes = new TextEncoder().encode(text);
    /** For each byte offset, the position in `text`. */
    this.positions = new Uint32Array(bytes.length + 1);
    for (let offset = 0; offset < bytes.length; offset++) {
      const units = bytes[offset] >= 0xf0 ? 2 : bytes[offset] >> 6 === 2 ? 0 : 1;
      this.positions[offset + 1] = this.positions[offset] + units;
    }
  }

  /** Where the line around a position ends, before its line break. @param {number} position */
  lineEnd(position) {
    const end = this.text.indexOf("\n", position);
    if (end < 0) return this.text.length;
    return this.text[end - 1] === "\r" && end > position ? end - 1 : end;
  }

  /** @param {number} number Counting from 1. */
  line(number) {
    return this.text.slice(this.starts[number - 1], this.starts[number]);
  }

  /** @param {number} from @param {number} to */
  paint(from, to) {
    const painted = [];
    for (let start = from, end = from + 1; end <= to; end++) {
      if (end < to && this.tokens[end] === this.tokens[start]) continue;
      const [token, text] = [TOKENS[this.tokens[start]], this.text.slice(start, end)];
      painted.push(token ? element("span", token, text) : text);
      start = end;
    }
    return fragment(painted);
  }
}
