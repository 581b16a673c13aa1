//! All that differs between an earlier run and this one.

use std::collections::{BTreeSet, HashMap};

use camino::Utf8Path;
use mutare_checkout::Checkout;
use mutare_language::parts::{Fits, Parts};
use mutare_runner::User;
use mutare_schema::{Digest, Input, Manifest, Mutant, Name, Ordinal, RelPath, Users};

use super::changed_parts::{ChangedParts, Why};
use super::earlier_run::{EarlierRun, describe};

pub(super) struct Changes<'a> {
    pub(super) earlier: &'a EarlierRun,
    pub(super) parts: ChangedParts<'a>,
    /// A run that passed may overrun its budget in these.
    pub(super) counted_anew: ChangedParts<'a>,
    /// By the name that the test had then: an input of its own that has changed.
    pub(super) of_tests: HashMap<&'a str, Why>,
}

impl<'a> Changes<'a> {
    pub(super) fn none(earlier: &'a EarlierRun) -> Self {
        let (parts, counted_anew, of_tests) = Default::default();
        Self { earlier, parts, counted_anew, of_tests }
    }

    /// The error is a change that any verdict may depend on. `taken` is what this run has taken so far.
    pub(super) fn since(
        earlier: &'a EarlierRun,
        checkout: &Checkout,
        parts: Option<&'a Parts>,
        taken: &[(User, Input)],
    ) -> Result<Self, Why> {
        let Checkout { manifest, inputs, .. } = checkout;
        earlier.other_setting(manifest).map_or(Ok(()), Err)?;
        let (then, now) = (&earlier.manifest.artifact.lock, &manifest.artifact.lock);
        let mut locks = then.iter().chain(now).filter(|_| then != now).map(|it| it.path.as_str());
        if let Some(lock) = locks.find(|it| !earlier.code.covered.contains(*it)) {
            return Err(format!("{lock} has changed").into());
        }
        let mut changes = Self::none(earlier);
        for evidence in &earlier.evidence {
            for used in &evidence.inputs {
                let counts = match (&used.input, &used.users) {
                    // A test command looks at all files to find its tests, and these still pass.
                    (Input::Entry(_), _) if parts.is_none() => false,
                    (input, Users::Builds) => !is_covered(input, &earlier.code.covered),
                    _ => true,
                };
                if counts && earlier.has_changed(used, inputs) {
                    let why = Why::from(describe(&used.input));
                    let Users::Tests(tests) = &used.users else { return Err(why) };
                    let names = tests.iter().map(|&it| evidence.tests[it as usize].as_str());
                    changes.of_tests.extend(names.map(|name| (name, why.clone())));
                }
            }
        }
        let shared = || taken.iter().filter(|(user, _)| !matches!(user, User::Test(_)));
        let is_new = |(user, input): &&(User, Input)| match input {
            _ if *user == User::Builds
                && parts.is_some_and(|it| is_covered(input, &it.covered)) =>
            {
                false
            }
            Input::File(path) => RelPath::new(path).is_ok_and(|it| differs(earlier, manifest, &it)),
            _ => false,
        };
        let new_file = shared().find(is_new).map(|(_, input)| input);
        let new = new_file.or_else(|| earlier.new_variable(shared().map(|(_, input)| input)));
        new.map(describe).map_or(Ok(()), Err)?;

        let Some(parts) = parts else {
            // Some programs keep no log of the files that they look for.
            let is_the_same = earlier.has_the_paths_of(manifest);
            return is_the_same.then_some(changes).ok_or("a file was added or removed".into());
        };
        other_context(earlier, parts).map_or(Ok(()), Err)?;
        // A narrower scope may compile fewer files, which is no change of them.
        let paths = earlier.manifest.artifact.files.iter().chain(&manifest.artifact.files);
        let mut code = paths.map(|it| &it.path).filter(|it| {
            inputs.is_source(it.as_str()) || earlier.code.covered.contains(it.as_str())
        });
        if code.any(|path| differs(earlier, manifest, path)) {
            changes.parts = ChangedParts::between(&earlier.code, &parts.all);
        }
        changes.counted_anew = ChangedParts::counted_anew(&earlier.code, parts);
        changes.parts.of_name(&Name::everything()).map_or(Ok(changes), Err)
    }

    /// Why the mutant may not be the edit that `then` was, or may now mean something else.
    pub(super) fn of_mutant(
        &self,
        then: Ordinal,
        mutant: &Mutant,
        now: Option<(&str, u32)>,
    ) -> Option<Why> {
        let code = &self.earlier.code;
        let anchor = code.anchors[then.index()].map(|(part, at)| (&code.parts[part as usize], at));
        let is_in_place = anchor.map(|(part, at)| (part.key.as_str(), at)) == now;
        let mut words = mutant.replacement.split(|it: char| !it.is_alphanumeric() && it != '_');
        (anchor.and_then(|(part, _)| self.parts.of_part(part)))
            .or_else(|| words.find_map(|word| self.parts.of_name(&Name::word(word))))
            .or_else(|| (!is_in_place).then(|| "another edit had its id".into()))
    }

    /// What the earlier search found for the mutants that are as they were.
    pub(super) fn fits(&self, manifest: &Manifest, parts: &Parts) -> Fits {
        let (ordinals, fits) =
            (self.earlier.ordinals(), Fits::from_iter(self.earlier.code.fits.clone()));
        let fit = |now: Ordinal| {
            let (mutant, then) = (&manifest.map[now], *ordinals.get(&manifest.map[now].id)?);
            let anchor =
                parts.anchor(mutant).map(|(part, at)| (&*parts.all[part as usize].digest.key, at));
            fits.get(&then)
                .filter(|_| self.of_mutant(then, mutant, anchor).is_none())
                .map(|it| (now, *it))
        };
        manifest.map.ordinals().filter_map(fit).collect()
    }
}

/// What the builds of both runs hold, and is not the same.
pub(super) fn other_context(earlier: &EarlierRun, parts: &Parts) -> Option<String> {
    let differs =
        |(name, then): &&(String, Digest)| parts.context.get(name).is_some_and(|it| it != then);
    earlier.code.context.iter().find(differs).map(|(name, _)| format!("{name} has changed"))
}

fn differs(earlier: &EarlierRun, now: &Manifest, path: &RelPath) -> bool {
    earlier.manifest.artifact.file(path) != now.artifact.file(path)
}

fn is_covered(input: &Input, covered: &BTreeSet<String>) -> bool {
    let (Input::File(path) | Input::Presence(path) | Input::Entry(path) | Input::DataListing(path)) =
        input
    else {
        return false;
    };
    Utf8Path::new(path).ancestors().any(|it| covered.contains(it.as_str()))
        || matches!(input, Input::DataListing(_)) && covered.contains(&Parts::listing(path))
}
