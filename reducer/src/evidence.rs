//! Gathers documents one at a time, and settles which run they are about.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mutare_schema::{
    Artifact, Bundle, Digest, Document, DocumentError, Evidence, FieldError, Identities, Kind,
    Manifest, Notes, Partial, Plan, RunId,
};

use crate::named::Named;
use crate::words::one_line;
use crate::{Fault, Reduction, Rejection, RunSummary, merge};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The start of the id of the run to reduce, in hex. Other runs are ignored.
    pub run: Option<String>,
    pub deny_duplicates: bool,
}

/// Takes documents with [`Reducer::add`], and judges them all in [`Reducer::finish`].
#[derive(Default)]
pub struct Reducer {
    options: Options,
    /// By content, so that each is decoded once and their order is not that of the inputs.
    files: BTreeMap<Digest, File>,
    manifests: BTreeMap<Digest, Result<Identities, DocumentError>>,
    /// One is enough: a second manifest that is wanted means a second run, and a rejection.
    manifest: Option<(Identities, Manifest)>,
    /// The artifacts of the wanted manifests before `manifest`, to say how the runs differ.
    earlier: BTreeMap<RunId, Artifact>,
}

struct File {
    /// Sorted.
    names: Vec<String>,
    content: Result<Content, DocumentError>,
}

enum Content {
    Manifest(Identities),
    Plan(Plan),
    Partial(Partial),
    Notes,
}

impl Reducer {
    pub fn new(mut options: Options) -> Self {
        options.run = options.run.map(|prefix| prefix.to_ascii_lowercase());
        Self { options, ..Self::default() }
    }

    /// `name` is for messages only, and must be safe to print.
    pub fn add(&mut self, name: &str, bytes: &[u8]) {
        let digest = Digest::of_content(bytes);
        let mut file = self
            .files
            .remove(&digest)
            .unwrap_or_else(|| File { names: Vec::new(), content: self.decode(digest, bytes) });
        file.names.push(name.to_owned());
        file.names.sort();
        self.files.insert(digest, file);
    }

    pub fn finish(self) -> Result<Reduction, Rejection> {
        let faults: Vec<_> = self.files.values().filter_map(File::fault).collect();
        if !faults.is_empty() {
            return Err(Rejection::Faults(faults));
        }
        let run = self.only_run()?;
        let (identities, manifest) = self.manifest.ok_or(Rejection::NoManifest(run))?;
        let (mut plans, mut partials) = (Vec::new(), Vec::new());
        for File { names, content } in self.files.into_values() {
            match content {
                Ok(Content::Plan(document)) if document.run == run => {
                    plans.push(Named { names, document });
                }
                Ok(Content::Partial(document)) if document.identities == identities => {
                    partials.push(Named { names, document });
                }
                _ => {}
            }
        }
        let reduction = merge::merge(identities, manifest, plans, &partials)?;
        if self.options.deny_duplicates && !reduction.duplicates.is_empty() {
            return Err(Rejection::Duplicates(reduction.duplicates));
        }
        Ok(reduction)
    }

    fn decode(&mut self, digest: Digest, bytes: &[u8]) -> Result<Content, DocumentError> {
        match Kind::of(bytes)? {
            Kind::Manifest => self.decode_manifest(digest, bytes).map(Content::Manifest),
            Kind::Plan => Plan::decode(bytes).map(Content::Plan),
            Kind::Notes => Notes::decode(bytes).map(|_| Content::Notes),
            Kind::Evidence => Evidence::decode(bytes).map(|_| Content::Notes),
            Kind::Bundle => Bundle::decode(bytes).map(|_| Content::Notes),
            // A report is refused here, as a document of the wrong kind.
            Kind::Partial | Kind::Report => {
                let mut partial = Partial::decode(bytes)?;
                if let Some(embedded) = partial.manifest.take() {
                    self.check_embedded(&embedded, &partial.identities)
                        .map_err(|problem| FieldError::new("manifest", problem))?;
                }
                Ok(Content::Partial(partial))
            }
        }
    }

    fn check_embedded(&mut self, manifest: &[u8], claimed: &Identities) -> Result<(), String> {
        let decoded = self.decode_manifest(Digest::of_content(manifest), manifest);
        match &decoded.map_err(|why| format!("is refused: {why}"))?.differences(claimed)[..] {
            [] => Ok(()),
            fields => Err(format!("has another {} than the partial names", fields.join(" and "))),
        }
    }

    fn decode_manifest(
        &mut self,
        digest: Digest,
        bytes: &[u8],
    ) -> Result<Identities, DocumentError> {
        let decode = || {
            let (manifest, identities) = Manifest::decode_with_identities(bytes)?;
            if self.options.wants(identities.run) {
                let earlier = self.manifest.replace((identities, manifest));
                self.earlier.extend(earlier.map(|(named, it)| (named.run, it.artifact)));
            }
            Ok(identities)
        };
        self.manifests.entry(digest).or_insert_with(decode).clone()
    }

    fn only_run(&self) -> Result<RunId, Rejection> {
        let wanted = self.runs(|run| self.options.wants(run));
        match (&wanted[..], &self.options.run) {
            ([only], _) => Ok(only.run),
            ([_, _, ..], _) => Err(Rejection::SeveralRuns(wanted)),
            ([], prefix) => match (prefix.clone(), self.runs(|_| true)) {
                (Some(prefix), runs) if !runs.is_empty() => {
                    Err(Rejection::NoSuchRun { prefix, runs })
                }
                _ => Err(Rejection::NoEvidence),
            },
        }
    }

    /// The run with the most documents comes first, since the others are the likely strays.
    fn runs(&self, wanted: impl Fn(RunId) -> bool) -> Vec<RunSummary> {
        let mut runs = BTreeMap::<RunId, (RunSummary, Option<Identities>)>::new();
        for file in self.files.values() {
            let (run, identities) = match &file.content {
                Ok(
                    Content::Manifest(identities) | Content::Partial(Partial { identities, .. }),
                ) => (identities.run, Some(*identities)),
                Ok(Content::Plan(plan)) => (plan.run, None),
                Ok(Content::Notes) | Err(_) => continue,
            };
            let (summary, known) = runs.entry(run).or_insert_with(|| {
                let file = file.names[0].clone();
                let differences = Vec::new();
                (RunSummary { run, documents: 0, file, differences, detail: None }, None)
            });
            summary.documents += 1;
            *known = known.or(identities);
        }
        let mut runs: Vec<_> =
            runs.into_values().filter(|(summary, _)| wanted(summary.run)).collect();
        runs.sort_by_key(|(summary, _)| Reverse(summary.documents));
        let first = runs.first().and_then(|(_, identities)| *identities);
        let compare = |(summary, identities): (RunSummary, Option<Identities>)| {
            let differences = first.zip(identities).map(|(first, ours)| first.differences(&ours));
            let artifacts =
                first.and_then(|it| self.artifact(it.run)).zip(self.artifact(summary.run));
            let detail = artifacts.and_then(|(first, ours)| first.difference(ours));
            let (differences, detail) = (differences.unwrap_or_default(), detail.map(one_line));
            RunSummary { differences, detail, ..summary }
        };
        runs.into_iter().map(compare).collect()
    }

    fn artifact(&self, run: RunId) -> Option<&Artifact> {
        let last = self.manifest.as_ref().filter(|(identities, _)| identities.run == run);
        last.map(|(_, manifest)| &manifest.artifact).or(self.earlier.get(&run))
    }
}

impl Options {
    fn wants(&self, run: RunId) -> bool {
        self.run.as_ref().is_none_or(|prefix| run.starts_with(prefix))
    }
}

impl File {
    fn fault(&self) -> Option<Fault> {
        let why = self.content.as_ref().err()?.clone();
        Some(Fault { file: self.names[0].clone(), why })
    }
}
