//! The views that `--format` asks for. Each is a function of the report, the checked source and
//! the thresholds, so it is the same bytes however the run was split.

mod cobertura;
mod github;
mod html;
mod input;
mod junit;
mod lcov;
mod lines;
mod markdown;
mod sarif;
mod stryker;
mod words;

use std::io::{self, BufWriter, Write};

pub use input::ViewInput;
use mutare_schema::{Report, Sighting};
use strum::{EnumString, IntoStaticStr, VariantNames};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Format {
    Html,
    Stryker,
    Sarif,
    Junit,
    Lcov,
    Cobertura,
    Markdown,
    Github,
}

/// What keeps a view from being whole. Displays as the words that follow its file's name.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Shortfall {
    #[error("is not written: its readers would take what an incomplete run lacks for a result")]
    Incomplete,
    #[error("is not written: some points are doubtful, and it can only say hit or missed")]
    Doubtful,
    #[error("is not written: it needs {0}")]
    NeedsSource(String),
    #[error("shows only the mutated spans: it lacks {0}")]
    LacksSource(String),
    #[error("lists no file: coverage is not applicable to this run")]
    NoPoints,
}

impl Shortfall {
    pub fn forbids_writing(&self) -> bool {
        matches!(self, Self::Incomplete | Self::Doubtful | Self::NeedsSource(_))
    }
}

impl Format {
    pub const ALL: [Self; 8] = [
        Self::Html,
        Self::Stryker,
        Self::Sarif,
        Self::Junit,
        Self::Lcov,
        Self::Cobertura,
        Self::Markdown,
        Self::Github,
    ];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn file_name(self) -> &'static str {
        match self {
            Self::Html => "report.html",
            Self::Stryker => "report.stryker.json",
            Self::Sarif => "report.sarif",
            Self::Junit => "report.junit.xml",
            Self::Lcov => "report.lcov",
            Self::Cobertura => "report.cobertura.xml",
            Self::Markdown => "report.md",
            Self::Github => "report.github.txt",
        }
    }

    pub fn shows_source(self) -> bool {
        matches!(self, Self::Html | Self::Stryker | Self::Markdown)
    }

    pub fn shortfall(self, input: &ViewInput) -> Option<Shortfall> {
        let Report { complete, points, .. } = input.report;
        match self {
            Self::Sarif | Self::Lcov | Self::Cobertura if !complete => Some(Shortfall::Incomplete),
            Self::Lcov | Self::Cobertura if points.iter().any(Sighting::is_unknown) => {
                Some(Shortfall::Doubtful)
            }
            Self::Lcov | Self::Cobertura if points.iter().all(Sighting::is_excluded) => {
                Some(Shortfall::NoPoints)
            }
            Self::Stryker => input.missing_source().map(Shortfall::NeedsSource),
            Self::Html | Self::Markdown => input.missing_source().map(Shortfall::LacksSource),
            _ => None,
        }
    }

    /// For a view whose shortfall does not forbid it. Buffers and flushes by itself.
    pub fn write(self, input: &ViewInput, out: impl Write) -> io::Result<()> {
        let write = match self {
            Self::Html => html::write,
            Self::Stryker => stryker::write,
            Self::Sarif => sarif::write,
            Self::Junit => junit::write,
            Self::Lcov => lcov::write,
            Self::Cobertura => cobertura::write,
            Self::Markdown => markdown::write,
            Self::Github => github::write,
        };
        let mut out = BufWriter::new(out);
        write(input, &mut out)?;
        out.flush()
    }
}
