//! The user's settings for a project's commands, to and from the options of an artifact.

use mutare_edits::Reader;
use mutare_language::LanguageError::{self, BadSettings};
use mutare_language::as_typed;
use mutare_schema::{BuildOptions, RelPath};
use regex_lite::Regex;

const TEST_COMMAND: &str = "test-command";
const BUILD_COMMAND: &str = "build-command";
const JUNIT: &str = "junit";
const RESULT_PATTERN: &str = "result-pattern";
const TRUST_EXIT_CODE: &str = "trust-exit-code";
const LINK: &str = "link";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextSettings {
    /// `None` is enough for listing mutants.
    pub test_command: Option<String>,
    pub build_command: Option<String>,
    pub junit: Option<String>,
    pub result_pattern: Option<String>,
    pub trust_exit_code: bool,
    /// Folders that the commands use in place, and that are no part of the artifact.
    pub link: Vec<String>,
}

impl TextSettings {
    /// The options that hold shell commands.
    pub const COMMANDS: [&str; 2] = [BUILD_COMMAND, TEST_COMMAND];

    /// Whether these options choose the text language, whatever else the project is.
    pub fn are_in(options: &BuildOptions) -> bool {
        options.contains_key(TEST_COMMAND)
    }

    pub fn options(&self) -> BuildOptions {
        let mut link = self.link.clone();
        link.sort();
        link.dedup();
        let one = |value: &Option<String>| value.clone().map(|value| vec![value]);
        let options = [
            (TEST_COMMAND, Some(Vec::from_iter(self.test_command.clone()))),
            (BUILD_COMMAND, one(&self.build_command)),
            (JUNIT, one(&self.junit)),
            (RESULT_PATTERN, one(&self.result_pattern)),
            (TRUST_EXIT_CODE, self.trust_exit_code.then(Vec::new)),
            (LINK, (!link.is_empty()).then_some(link)),
        ];
        options.into_iter().filter_map(|(key, values)| Some((key.to_owned(), values?))).collect()
    }

    pub(super) fn of(options: &BuildOptions) -> Result<Self, LanguageError> {
        let one = |key: &str| options.get(key).and_then(|values| values.first().cloned());
        let settings = Self {
            test_command: one(TEST_COMMAND),
            build_command: one(BUILD_COMMAND),
            junit: one(JUNIT),
            result_pattern: one(RESULT_PATTERN),
            trust_exit_code: options.contains_key(TRUST_EXIT_CODE),
            link: options.get(LINK).cloned().unwrap_or_default(),
        };
        let known = settings.options();
        if let Some(key) = options.keys().find(|&key| !known.contains_key(key)) {
            let why = "is not for this language; put it in the test command";
            return Err(BadSettings(format!("{} {why}", as_typed(key))));
        }
        let commands = [("test", &settings.test_command), ("build", &settings.build_command)];
        for (name, command) in commands {
            if command.as_ref().is_some_and(|it| it.trim().is_empty() || it.contains('\0')) {
                return Err(BadSettings(format!("the {name} command is empty, or holds a NUL")));
            }
        }
        Ok(settings)
    }

    pub(super) fn reader(&self) -> Result<Reader, LanguageError> {
        match (&self.junit, &self.result_pattern, self.trust_exit_code) {
            (None, None, false) => Ok(Reader::KnownRunners),
            (None, None, true) => Ok(Reader::ExitCode),
            (Some(path), None, false) => inside("junit", path).map(Reader::Junit),
            (None, Some(pattern), false) => compile(pattern).map(Reader::Pattern),
            _ => Err(BadSettings(
                "set only one of `junit`, `result_pattern` and `trust_exit_code`".into(),
            )),
        }
    }

    pub(super) fn links(&self) -> Result<Vec<RelPath>, LanguageError> {
        self.link.iter().map(|path| inside("link", path)).collect()
    }
}

fn compile(pattern: &str) -> Result<Regex, LanguageError> {
    let refuse = |why: String| BadSettings(format!("`result_pattern` {why}"));
    let regex = Regex::new(pattern).map_err(|error| refuse(format!("is not valid: {error}")))?;
    let is_unknown = |name: &&str| !["passed", "failed", "total"].contains(name);
    if let Some(name) = regex.capture_names().flatten().find(is_unknown) {
        return Err(refuse(format!("has a group `{name}`, and not `passed`, `failed` or `total`")));
    }
    if regex.is_match("") {
        return Err(refuse("matches an empty line, and so proves nothing".to_owned()));
    }
    Ok(regex)
}

fn inside(key: &str, path: &str) -> Result<RelPath, LanguageError> {
    let refusal = || BadSettings(format!("`{key}` takes a path inside the project, not {path:?}"));
    RelPath::new(path).ok().filter(|path| !path.as_str().starts_with("../")).ok_or_else(refusal)
}
