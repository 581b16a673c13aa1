//! Options that several commands share.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::num::NonZero;
use std::str::FromStr;
use std::time::Duration;

use camino::Utf8PathBuf;
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, Args};
use mutare_checkout::{BuildUse, Host};
use mutare_language::{Engine, Isolation, Shortcut, Shortcuts, Workers};
use mutare_sandbox::{Confinement, DEFAULT_OUT, LockedOut, SandboxLocation, Snapshot, UserId};
use mutare_schema::{ChangedLines, Demands, Ratio, RunId};
use strum::VariantNames;

use crate::cargo_options::Cargo;
use crate::diff::{self, DiffError};
use crate::error::CliError;
use crate::signals;

#[derive(Args)]
pub(crate) struct Verbosity {
    /// Say more; twice also shows the compiler's errors in the metamutant
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub(crate) verbose: u8,
}

/// What to measure.
#[derive(Args)]
pub(crate) struct Subject {
    /// The project, or any folder in it
    #[arg(default_value = ".", value_parser = path)]
    pub(crate) dir: Utf8PathBuf,
    /// Mutate only the files that match, from the project's root
    #[arg(long, value_name = "GLOB")]
    pub(crate) file: Vec<String>,
    /// Do not mutate the files that match; with --workspace, a package's name leaves that out
    #[arg(long, value_name = "GLOB")]
    pub(crate) exclude: Vec<String>,
    #[command(flatten)]
    pub(crate) diff: DiffChoice,
    /// Measure only this mutant: its id, or the start of it
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    pub(crate) mutant: Vec<String>,
    #[command(flatten)]
    pub(crate) gate: Gate,
    /// The settings [default: mutare.toml in the project's root]
    #[arg(long, value_name = "FILE", value_parser = path)]
    pub(crate) config: Option<Utf8PathBuf>,
    #[command(flatten)]
    pub(crate) commands: CommandFlags,
    #[command(flatten)]
    pub(crate) cargo: Cargo,
}

#[derive(Args)]
pub(crate) struct DiffChoice {
    /// Mutate only the lines changed since the merge base with REF, committed or not
    #[arg(long, value_name = "REF")]
    since: Option<String>,
    /// Mutate only the lines that this unified diff adds or changes; `-` is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "since", value_parser = path)]
    in_diff: Option<Utf8PathBuf>,
    /// A pipe can be read only once, and a command may start again.
    #[arg(skip)]
    patch: OnceCell<Vec<u8>>,
}

impl DiffChoice {
    pub(crate) fn is_given(&self) -> bool {
        self.since.is_some() || self.in_diff.is_some()
    }

    /// The file that holds the diff.
    pub(crate) fn file(&self) -> Option<Utf8PathBuf> {
        self.in_diff.clone().map(|file| if file == "-" { "/dev/stdin".into() } else { file })
    }

    pub(crate) fn lines(&self, snapshot: &Snapshot) -> Result<Option<ChangedLines>, DiffError> {
        let Some(file) = &self.in_diff else {
            return self.since.as_ref().map(|it| diff::since(it, snapshot)).transpose();
        };
        if self.patch.get().is_none() {
            let _ = self.patch.set(diff::read(file)?);
        }
        self.patch.get().map(|patch| diff::in_patch(patch, snapshot)).transpose()
    }
}

#[derive(Args)]
#[command(next_help_heading = "Any language")]
pub(crate) struct CommandFlags {
    /// Mutate the --file files as text, and run this shell command for each edit
    #[arg(long, value_name = "CMD")]
    pub(crate) test_command: Option<String>,
    /// Run this first; an edit that makes it fail is unviable
    #[arg(long, value_name = "CMD")]
    pub(crate) build_command: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = None)]
pub(crate) struct Gate {
    /// Fail below this score, or if more than 100 less this percent of mutants have no coverage
    #[arg(long, value_name = "PERCENT", allow_negative_numbers = true)]
    min_score: Option<Ratio>,
    /// Fail if more of the mutants have no coverage; 100 lets --min-score judge the score alone
    #[arg(long, value_name = "PERCENT", allow_negative_numbers = true)]
    max_no_coverage: Option<Ratio>,
}

impl Gate {
    pub(crate) fn demands(&self) -> Demands {
        Demands { min_score: self.min_score, max_no_coverage: self.max_no_coverage }
    }
}

/// How to use this machine. Only the confinement is part of a report.
#[derive(Args, Clone)]
#[command(next_help_heading = "This machine")]
pub(crate) struct Machine {
    /// How many tests to run at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Where to keep the project's copy and its build [default: in the user's cache folder]
    #[arg(long, value_name = "DIR", value_parser = path)]
    pub(crate) sandbox: Option<Utf8PathBuf>,
    /// Use a throwaway sandbox
    #[arg(long, conflicts_with = "sandbox")]
    fresh: bool,
    /// Start a new VM for every mutant, in a language that otherwise keeps one warm
    #[arg(long)]
    isolate: bool,
    /// What the kernel refuses tests: writes outside their folders, and with `full` signals too [default: the most that it can]
    #[arg(long, value_name = "LEVEL", value_parser = by_name::<Confinement>())]
    confinement: Option<Confinement>,
    /// Do without a way of saving time
    #[arg(long, value_name = "SHORTCUT", value_delimiter = ',', value_parser = by_name::<Shortcut>())]
    without: Vec<Shortcut>,
    /// Those that tests were seen to become.
    #[arg(skip)]
    other_users: BTreeSet<UserId>,
}

impl Machine {
    /// Starts `command` again, in a sandbox that is open to the user, if a test becomes another one.
    pub(crate) fn measure<T>(
        &self,
        command: impl Fn(&Self) -> Result<T, CliError>,
    ) -> Result<T, CliError> {
        let mut machine = self.clone();
        loop {
            let result = command(&machine);
            match result.as_ref().err().and_then(CliError::cause::<LockedOut>) {
                Some(cause @ LockedOut(user)) if machine.other_users.insert(*user) => {
                    tracing::info!("{cause}; starting again in a throwaway one that this user can");
                }
                _ => return result,
            }
        }
    }

    pub(crate) fn jobs(&self) -> usize {
        self.jobs.map_or_else(
            || std::thread::available_parallelism().map_or(1, NonZero::get),
            usize::from,
        )
    }

    pub(crate) fn host(&self, workers: Workers) -> Result<Host, CliError> {
        let available = Confinement::available();
        let confinement = self.confinement.unwrap_or(available);
        if confinement > available {
            let needs = if confinement == Confinement::Full { "6.12" } else { "5.19" };
            return Err(CliError::Usage(format!(
                "`--confinement {confinement}` needs Linux {needs} or later, with Landlock"
            )));
        }
        if self.confinement.is_none() && available == Confinement::None {
            tracing::warn!(
                "this kernel has no Landlock, so a mutant can change any file that you can, and tests see the real date; use a throwaway machine"
            );
        }
        let isolation = if self.isolate { Isolation::EveryMutant } else { Isolation::WhenNeeded };
        let (sandbox_location, shortcuts) =
            (self.sandbox_location(), Shortcuts::without(&self.without));
        let (engine, jobs) = (Engine::Fastest, self.jobs());
        Ok(Host {
            sandbox_location,
            confinement,
            isolation,
            engine,
            shortcuts,
            jobs,
            workers,
            build_use: BuildUse::Here,
        })
    }

    /// The same machine, with a throwaway sandbox.
    pub(crate) fn keeping_nothing(&self) -> Self {
        Self { sandbox: None, fresh: true, ..self.clone() }
    }

    pub(crate) fn keeps_its_sandbox(&self) -> bool {
        matches!(self.sandbox_location(), SandboxLocation::Default | SandboxLocation::At(_))
    }

    pub(crate) fn sandbox_location(&self) -> SandboxLocation {
        match &self.sandbox {
            _ if !self.other_users.is_empty() => SandboxLocation::OpenTo(self.other_users.clone()),
            Some(path) => SandboxLocation::At(path.clone()),
            None if self.fresh => SandboxLocation::Fresh,
            None => SandboxLocation::Default,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = None)]
pub(crate) struct TimeLimit {
    /// Stop after this long, such as `90s`, `10m` or `1h30m`, and keep what was measured
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    max_time: Option<Duration>,
}

impl TimeLimit {
    pub(crate) fn start(&self) -> Result<(), CliError> {
        self.max_time.map_or(Ok(()), signals::interrupt_after)
    }
}

pub(crate) fn duration(typed: &str) -> Result<Duration, String> {
    match humantime::parse_duration(typed) {
        Ok(Duration::ZERO) => Err("the time must be more than 0".to_owned()),
        parsed => parsed.map_err(|error| error.to_string()),
    }
}

/// An empty path most often comes from a variable that is not set.
pub(crate) fn path(typed: &str) -> Result<Utf8PathBuf, &'static str> {
    if typed.is_empty() { Err("the path is empty") } else { Ok(typed.into()) }
}

pub(crate) fn by_name<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

#[derive(Args)]
#[command(next_help_heading = None)]
pub(crate) struct Out {
    /// The folder of the report
    #[arg(long = "out", value_name = "OUT", default_value = DEFAULT_OUT, value_parser = path)]
    pub(crate) folder: Utf8PathBuf,
}

#[derive(Args)]
#[command(next_help_heading = None)]
pub(crate) struct RunChoice {
    /// The run, if there are several: its id, or the start of it
    #[arg(long = "run", value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    pub(crate) prefix: Option<String>,
}

impl RunChoice {
    pub(crate) fn allows(&self, run: RunId) -> bool {
        self.prefix.as_ref().is_none_or(|prefix| run.starts_with(&prefix.to_lowercase()))
    }
}
