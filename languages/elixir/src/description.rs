//! What Mix says of a project.

use camino::{Utf8Path, Utf8PathBuf};
use mutare_language::{LanguageError, tool};
use mutare_sandbox::{ChildError, ProcessGroup};
use mutare_schema::RelPath;

use super::apps::App;
use super::command;

/// The first minor version of Elixir 1 that has all which the injected code calls.
const OLDEST: u32 = 17;

#[derive(Clone, Debug, Default)]
pub(super) struct Description {
    pub(super) root: Utf8PathBuf,
    pub(super) elixir: String,
    pub(super) otp: String,
    pub(super) deps: Utf8PathBuf,
    pub(super) build: Utf8PathBuf,
    pub(super) lock: Utf8PathBuf,
    pub(super) apps: Vec<App>,
    /// Each with the position of its app, or `None` if it only supports the tests.
    pub(super) sources: Vec<(RelPath, Option<usize>)>,
    /// The folders of path dependencies.
    pub(super) local: Vec<Utf8PathBuf>,
    /// The names of the dependencies that must be fetched.
    pub(super) remote: Vec<String>,
    /// The apps whose `mix.exs` asks for type inference.
    pub(super) inferring: Vec<String>,
}

impl Description {
    pub(super) fn check_fetched(&self) -> Result<(), LanguageError> {
        let Some(name) = self.remote.iter().find(|name| !self.deps.join(name).is_dir()) else {
            return Ok(());
        };
        let root = &self.root;
        Err(LanguageError::Broken(format!(
            "the dependency `{name}` is not fetched; run `mix deps.get` in {root}"
        )))
    }

    pub(super) fn ask(
        root: &Utf8Path,
        process_group: &mut ProcessGroup,
    ) -> Result<Self, LanguageError> {
        let mut command = command::elixir(root);
        command.args(["-e", include_str!("injected/describe.exs")]);
        let answer = tool::finish(process_group, &mut command).map_err(|error| match error {
            LanguageError::Child(ChildError::NotFound { .. }) => LanguageError::BadProject(
                "it has a mix.exs, but `mix` and `elixir` are not on the PATH; install Elixir, or \
                 add its `bin` folder to the PATH"
                    .to_owned(),
            ),
            other => other,
        })?;
        let mut description = Self { root: root.to_owned(), ..Self::default() };
        for line in tool::text(&answer.stdout).lines() {
            if let ["mutare", fields @ ..] = &line.split('\t').collect::<Vec<_>>()[..] {
                description.take(fields);
            }
        }
        if !description.elixir.is_empty() && description.minor_version() < OLDEST {
            return Err(LanguageError::BadProject(format!(
                "Elixir {} is not supported; put 1.{OLDEST} or a later 1.x on the PATH",
                description.elixir
            )));
        }
        if !answer.end.is_success() || description.apps.is_empty() {
            let errors = tool::text(&answer.stderr);
            return Err(LanguageError::BadProject(format!("Mix finds no app in {root}\n{errors}")));
        }
        Ok(description)
    }

    /// As a toolchain has them.
    pub(super) fn versions(&self) -> [(String, String); 2] {
        [("elixir".into(), self.elixir.clone()), ("otp".into(), self.otp.clone())]
    }

    /// 0 for any version that is not 1.x.
    pub(super) fn minor_version(&self) -> u32 {
        let minor = self.elixir.strip_prefix("1.").and_then(|rest| rest.split('.').next());
        minor.and_then(|minor| minor.parse().ok()).unwrap_or(0)
    }

    pub(super) fn relative(&self, path: &Utf8Path) -> Utf8PathBuf {
        mutare_sandbox::relative_path(&self.root, path)
    }

    /// What is said of an app follows the line that names it.
    fn take(&mut self, fields: &[&str]) {
        match *fields {
            ["elixir", version] => self.elixir = version.into(),
            ["otp", version] => self.otp = version.into(),
            ["deps", path] => self.deps = path.into(),
            ["build", path] => self.build = path.into(),
            ["lock", path] => self.lock = path.into(),
            ["local", path] => self.local.push(path.into()),
            ["remote", name] => self.remote.push(name.into()),
            ["app", name, folder] => {
                let folder = self.relative(folder.into());
                self.apps.push(App { name: name.into(), folder, needs: Some([].into()) });
            }
            [kind @ ("source" | "support"), _, path] => {
                let app = self.apps.len().checked_sub(1).filter(|_| kind == "source");
                let path = RelPath::new(self.relative(path.into()).as_str());
                self.sources.extend(path.map(|path| (path, app)));
            }
            ["needs", _, name] => {
                let needs = self.apps.last_mut().and_then(|app| app.needs.as_mut());
                needs.into_iter().for_each(|needs| needs.extend([name.into()]));
            }
            ["infers", name] => self.inferring.push(name.into()),
            // That is `unsure`, or a line that was torn.
            _ => self.apps.last_mut().into_iter().for_each(|app| app.needs = None),
        }
    }
}
