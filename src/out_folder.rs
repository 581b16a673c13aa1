//! The folder that holds a report, its views, and what `mutare show` needs.

use std::fs;
use std::io::{self, Write};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_reducer::{FindingEntry, Findings, FindingsFile, Format};
use mutare_schema::{Document, Notes, Report, RunId};

use crate::error::CliError;
use crate::output::read_document;

const REPORT: &str = "report.cbor";
const JSON: &str = "report.json";
const NOTES: &str = "notes.cbor";
const SOURCE: &str = "source.txt";
/// Where `--config` pointed.
const CONFIG: &str = "config-path.txt";
/// The names of the views that were written. Any other `report.md` is the user's, and stays.
const VIEWS: &str = "views.txt";
const FINDINGS: &str = "findings.json";
/// The run's id and its store, for `mutare status`.
const STORE: &str = "store-path.txt";

/// The folders to which earlier reports move.
#[derive(Clone, Copy)]
pub(crate) enum Kept {
    /// The last one that is no retry.
    BeforeRetry,
    /// The one before a run of some files, packages or lines.
    LastFull,
}

impl Kept {
    const ALL: [Self; 2] = [Self::BeforeRetry, Self::LastFull];

    fn name(self) -> &'static str {
        match self {
            Self::BeforeRetry => "before-retry",
            Self::LastFull => "last-full",
        }
    }
}

/// All that mutare may put in an output folder.
pub(crate) fn written() -> impl Iterator<Item = &'static str> {
    let own = [REPORT, JSON, NOTES, SOURCE, CONFIG, VIEWS, FINDINGS, STORE, "store", "outbox"];
    own.into_iter().chain(Kept::ALL.map(Kept::name)).chain(Format::ALL.map(Format::file_name))
}

/// Creates a folder that ignores itself in git, and so stays out of later artifacts too. A folder
/// that already holds files is the user's to ignore or not.
pub(crate) fn create_ignored(folder: &Utf8Path) -> Result<(), CliError> {
    let create = || {
        fs::create_dir_all(folder)?;
        match folder.read_dir()?.next() {
            None => fs::write(folder.join(".gitignore"), "*\n"),
            Some(_) => Ok(()),
        }
    };
    create().map_err(CliError::io("create", folder))
}

/// From a `report.cbor`, or the folder that holds it.
pub(crate) fn read_report(path: &Utf8Path) -> Result<Report, CliError> {
    if path.is_dir() { OutFolder::at(path)?.report() } else { read_document(&document_at(path)?) }
}

/// A folder stands for its report.
pub(crate) fn document_at(path: &Utf8Path) -> Result<Utf8PathBuf, CliError> {
    match path.extension() {
        _ if path.is_dir() => Ok(path.join(REPORT)),
        Some("json") => Err(CliError::Usage(format!(
            "{path} is only a view, without the policy; give the report.cbor beside it"
        ))),
        _ => Ok(path.to_owned()),
    }
}

pub(crate) struct OutFolder(Utf8PathBuf);

impl OutFolder {
    pub(crate) fn at(folder: &Utf8Path) -> Result<Self, CliError> {
        match folder.ancestors().find(|path| path.is_file()) {
            Some(file) => Err(CliError::Usage(format!("the output folder {file} is a file"))),
            None => Ok(Self(folder.to_owned())),
        }
    }

    pub(crate) fn path(&self) -> &Utf8Path {
        &self.0
    }

    pub(crate) fn kept(&self, which: Kept) -> Self {
        Self(self.0.join(which.name()))
    }

    /// This folder and those of earlier reports, the latest first.
    pub(crate) fn and_kept(&self) -> impl Iterator<Item = Self> + use<> {
        [Self(self.0.clone())].into_iter().chain(Kept::ALL.map(|it| self.kept(it)))
    }

    /// An older report must not be mistaken for this run's.
    pub(crate) fn remove_report(&self) -> Result<(), CliError> {
        let remove = |path| fs::remove_file(path).map_err(CliError::io("remove", path));
        self.files_of_a_run().iter().try_for_each(remove)
    }

    pub(crate) fn remove_all_reports(&self) -> Result<(), CliError> {
        self.and_kept().try_for_each(|it| it.remove_report())
    }

    pub(crate) fn move_report_to(&self, kept: &Self) -> Result<(), CliError> {
        if self.0 == kept.0 {
            return Ok(());
        }
        kept.remove_report()?;
        create_ignored(&kept.0)?;
        for path in self.files_of_a_run() {
            let target = kept.0.join(path.file_name().unwrap_or_default());
            fs::rename(&path, target).map_err(CliError::io("move", &path))?;
        }
        tracing::info!("the last report is kept in {}", kept.0);
        Ok(())
    }

    pub(crate) fn copy_the_page_to(&self, other: &Self) -> Result<(), CliError> {
        let page = self.0.join(Format::Html.file_name());
        match self.files_of_a_run().contains(&page) {
            true => other.write_view(Format::Html, |file| {
                io::copy(&mut fs::File::open(page)?, file).map(drop)
            }),
            false => Ok(()),
        }
    }

    /// Only the files that exist.
    fn files_of_a_run(&self) -> Vec<Utf8PathBuf> {
        let listed = self.views();
        let is_listed = |name: &&str| listed.lines().any(|line| line == *name);
        let views = Format::ALL.map(Format::file_name).into_iter().filter(is_listed);
        let paths = views
            .chain([REPORT, JSON, FINDINGS, NOTES, CONFIG, VIEWS, STORE])
            .map(|name| self.0.join(name));
        paths.filter(|path| path.exists()).collect()
    }

    /// A large report takes seconds in each form, so they are written side by side.
    pub(crate) fn write_report<T>(
        &self,
        report: &Report,
        meanwhile: impl FnOnce() -> Result<T, CliError>,
    ) -> Result<T, CliError> {
        create_ignored(&self.0)?;
        let (mut json, mut cbor) = (Ok(()), Ok(()));
        let done = std::thread::scope(|scope| {
            scope
                .spawn(|| json = self.write(JSON, |file| mutare_reducer::write_json(report, file)));
            scope.spawn(|| cbor = self.write(REPORT, |file| file.write_all(&report.encode())));
            meanwhile()
        })?;
        json.and(cbor).map(|()| done)
    }

    pub(crate) fn write_findings(&self, findings: &Findings) -> Result<(), CliError> {
        self.write(FINDINGS, |file| mutare_reducer::write_findings_json(findings, file))
    }

    /// Works them out again for a report that has none beside it.
    pub(crate) fn findings(&self, report: &Report) -> Vec<FindingEntry> {
        let file = fs::read(self.0.join(FINDINGS))
            .ok()
            .and_then(|it| serde_json::from_slice::<FindingsFile>(&it).ok());
        let file = file.filter(|it| it.run == report.identities.run.to_string());
        file.map_or_else(|| Findings::new(report, None).entries().collect(), |it| it.findings)
    }

    /// A bucket's URL is left out, as it may hold a secret.
    pub(crate) fn note_the_store(
        &self,
        folder: Option<&Utf8Path>,
        run: RunId,
    ) -> Result<(), CliError> {
        create_ignored(&self.0)?;
        let write = |folder| {
            self.write(STORE, |file| write!(file, "{run} {}", camino::absolute_utf8(folder)?))
        };
        folder.map_or(Ok(()), write)
    }

    /// The run's id, and its store, if that is still there.
    pub(crate) fn store(&self) -> Option<(String, String)> {
        let text = fs::read_to_string(self.0.join(STORE)).ok()?;
        let (run, folder) = text.split_once(' ').filter(|(_, it)| Utf8Path::new(it).is_dir())?;
        Some((run.to_owned(), folder.to_owned()))
    }

    pub(crate) fn write_view(
        &self,
        format: Format,
        fill: impl FnOnce(&mut fs::File) -> io::Result<()>,
    ) -> Result<(), CliError> {
        self.write(VIEWS, |file| writeln!(file, "{}{}", self.views(), format.file_name()))?;
        self.write(format.file_name(), fill)
    }

    fn views(&self) -> String {
        fs::read_to_string(self.0.join(VIEWS)).unwrap_or_default()
    }

    /// What `mutare show` needs besides the report.
    pub(crate) fn write_context(
        &self,
        notes: &Notes,
        root: &Utf8Path,
        config: Option<&Utf8Path>,
    ) -> Result<(), CliError> {
        if let Some(config) = config {
            self.write(CONFIG, |file| write!(file, "{}", camino::absolute_utf8(config)?))?;
        }
        self.write(NOTES, |file| file.write_all(&notes.encode()))?;
        self.write(SOURCE, |file| file.write_all(root.as_str().as_bytes()))
    }

    fn write(
        &self,
        name: &str,
        fill: impl FnOnce(&mut fs::File) -> io::Result<()>,
    ) -> Result<(), CliError> {
        let path = self.0.join(name);
        let whole_or_not_at_all = || {
            let mut draft =
                tempfile::Builder::new().make_in(&self.0, |path| fs::File::create_new(path))?;
            fill(draft.as_file_mut())?;
            draft.persist(&path)?;
            Ok(())
        };
        whole_or_not_at_all().map_err(CliError::io("write", &path))
    }

    pub(crate) fn has_report(&self) -> bool {
        self.0.join(REPORT).is_file()
    }

    pub(crate) fn report(&self) -> Result<Report, CliError> {
        let path = self.0.join(REPORT);
        if !self.has_report() {
            return Err(CliError::Usage(format!("there is no {path}; `mutare run` writes one")));
        }
        read_document(&path)
    }

    pub(crate) fn notes(&self) -> Result<Option<Notes>, CliError> {
        let path = self.0.join(NOTES);
        path.exists().then(|| read_document(&path)).transpose()
    }

    pub(crate) fn config(&self) -> Option<Utf8PathBuf> {
        fs::read_to_string(self.0.join(CONFIG)).ok().map(Utf8PathBuf::from)
    }

    /// The project: where the user says, where the run found it, or else here.
    pub(crate) fn source(&self, given: Option<&Utf8Path>) -> Utf8PathBuf {
        let found = || fs::read_to_string(self.0.join(SOURCE)).unwrap_or_else(|_| ".".into());
        given.map_or_else(|| found().into(), Utf8Path::to_owned)
    }
}
