//! Giving each piece the names that it declares and mentions, which takes all files.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::Utf8Path;
use mutare_language::parts::Parts;
use mutare_schema::{Name, RelPath};

use super::imports::ImportsInView;
use super::known::{Attributes, is_a_known_macro};
use super::piece::{Found, Piece, Reach};
use super::test_roots::{ALL_DOCS, docs_of, executable, hidden, test_named};
use super::{CrateKind, File};
use crate::syntax::Span;

/// Every declaration declares this word, and code that may name anything mentions it.
const ANY: &str = "*";

/// What the files declare between them.
#[derive(Default)]
struct Declared {
    /// Types and traits, by whether only the tests' code can name them.
    types: BTreeSet<(bool, String)>,
    aliases: BTreeSet<String>,
    macros: BTreeSet<String>,
    /// What is in the definitions of those macros.
    in_macros: Found,
    tests: BTreeSet<String>,
    /// What learns the line or the column of the code that uses it.
    tracking: BTreeSet<String>,
    /// Whether any test may start an example.
    runs_examples: bool,
}

pub(super) fn link(mut files: Vec<File>) -> (Parts, HashMap<RelPath, BTreeMap<Span, u32>>) {
    for file in files
        .iter_mut()
        .filter(|it| !it.is_in(CrateKind::Product) && !it.is_in(CrateKind::CompileTime))
    {
        for piece in &mut file.pieces {
            (piece.place.is_for_tests, piece.place.is_hidden) = (true, true);
        }
    }
    let declared = Declared::in_all(&files);
    let imports = imports_of_pieces(&files, &declared);
    let (mut parts, mut bodies) = (Parts::default(), HashMap::<_, BTreeMap<_, _>>::new());
    parts.covered = covered(&files);
    for (mut file, imports) in files.into_iter().zip(imports) {
        // A condition on its `mod` may change which crates have the file.
        let is_shared = file.crates.iter().any(|it| !it.is_a_test);
        for (mut piece, imports) in std::mem::take(&mut file.pieces).into_iter().zip(imports) {
            imports.iter().for_each(|import| piece.draft.add(import));
            piece.draft.add([is_shared.into()]);
            if declared.knows_its_place(&piece) {
                piece.draft.add_its_place(&file.text);
            }
            piece.draft.declares = declared.by(&piece, &file);
            piece.draft.mentions = declared.mentioned_by(&piece);
            let position = parts.push(&file.path, piece.draft);
            bodies
                .entry(file.path.clone())
                .or_default()
                .extend(piece.body.map(|it| (it, position)));
        }
    }
    (parts, bodies)
}

fn pieces<'a>(files: &'a [File]) -> impl Iterator<Item = &'a Piece> {
    files.iter().flat_map(|it| &it.pieces)
}

fn imports_of_pieces(files: &[File], declared: &Declared) -> Vec<Vec<BTreeSet<String>>> {
    let named = |is_a_trait: bool| {
        let types = pieces(files).filter(move |it| it.found.words.contains("trait") == is_a_trait);
        BTreeSet::from_iter(types.filter_map(|it| {
            if let Reach::Type(names) = &it.reach { names.first().cloned() } else { None }
        }))
    };
    let types = &named(false) - &named(true);
    let public = Vec::from_iter(files.iter().flat_map(|it| &it.imports).filter(|it| it.is_public));
    let of_file = |file| {
        let view = ImportsInView::of(file, files, &public, &types);
        let of_piece = |piece| view.of_piece(piece, |word| declared.may_use(piece, word));
        file.pieces.iter().map(of_piece).collect()
    };
    files.iter().map(of_file).collect()
}

/// The files that the build takes nothing from but what their pieces hold.
fn covered(files: &[File]) -> BTreeSet<String> {
    let includes_any = pieces(files).any(|it| it.found.includes_any_file);
    let may_be_included = |path: &RelPath| {
        let stem = Utf8Path::new(path.as_str()).file_stem().unwrap_or_default();
        let is_quoted = |it: &Piece| it.found.quoted.contains(stem) || stem.contains(['-', '.']);
        includes_any && pieces(files).any(is_quoted)
    };
    let at_compile_time =
        files.iter().flat_map(|it| &it.crates).filter(|it| it.kind == CrateKind::CompileTime);
    let at_compile_time = BTreeSet::from_iter(at_compile_time.flat_map(|it| &it.files));
    let all =
        files.iter().map(|it| &it.path).chain(pieces(files).flat_map(|it| &it.found.included));
    all.filter(|it| !at_compile_time.contains(it) && !may_be_included(it))
        .map(RelPath::to_string)
        .collect()
}

impl Declared {
    fn in_all(files: &[File]) -> Self {
        let mut declared = Self { tracking: ["caller".to_owned()].into(), ..Self::default() };
        for piece in pieces(files) {
            match &piece.reach {
                Reach::Type(names) => declared
                    .types
                    .extend(names.first().map(|it| (piece.place.is_hidden, it.clone()))),
                Reach::Alias(name) => _ = declared.aliases.insert(name.clone()),
                Reach::Test(name) => _ = declared.tests.insert(name.clone()),
                _ if piece.found.macros.contains("macro_rules") => {
                    declared.macros.extend(piece.tracks_users_as.clone());
                    declared.in_macros.words.extend(piece.found.words.iter().cloned());
                    declared.in_macros.macros.extend(piece.found.macros.iter().cloned());
                }
                _ => {}
            }
        }
        loop {
            let tracking = pieces(files).filter(|it| declared.knows_its_place(it));
            let names = BTreeSet::from_iter(tracking.flat_map(|it| it.tracks_users_as.clone()));
            if names.is_subset(&declared.tracking) {
                break;
            }
            declared.tracking.extend(names);
        }
        let tests =
            files.iter().filter(|it| !it.is_in(CrateKind::Example)).flat_map(|it| &it.pieces);
        let mut words =
            tests.filter(|it| !matches!(it.reach, Reach::Docs(_))).flat_map(|it| &it.found.words);
        declared.runs_examples = words.any(|word| word.to_lowercase().contains("examples"));
        declared
    }

    fn knows_its_place(&self, Piece { found, .. }: &Piece) -> bool {
        ["column", "dbg", "line"].iter().any(|it| found.macros.contains(*it))
            || !found.words.is_disjoint(&self.tracking)
    }

    fn by(&self, piece: &Piece, file: &File) -> BTreeSet<Name> {
        let name = |word: &str| if piece.place.is_hidden { hidden(word) } else { Name::word(word) };
        let module = || {
            let path = Utf8Path::new(file.path.as_str());
            let of_file =
                path.file_stem().filter(|it| *it != "mod").or_else(|| path.parent()?.file_name());
            Name::within(
                "module",
                piece.place.modules.last().map(String::as_str).or(of_file).unwrap_or_default(),
            )
        };
        match &piece.reach {
            Reach::Named(names) if names.is_empty() => BTreeSet::new(),
            Reach::Named(names) | Reach::Type(names) => {
                names.iter().map(|it| name(it)).chain([name(ANY), module()]).collect()
            }
            Reach::Alias(alias) => [name(alias), name(ANY), module()].into(),
            Reach::Implemented(header) => match self.implementers(piece, header) {
                Some(types) => types
                    .into_iter()
                    .flat_map(|it| [name(it), hidden(it)])
                    .chain([name(ANY)])
                    .collect(),
                None => self.everywhere(piece, file),
            },
            Reach::Test(test) => [test_named(test)].into(),
            Reach::Everywhere => self.everywhere(piece, file),
            Reach::Docs(owner) => [docs_of(owner), docs_of(ALL_DOCS)].into(),
        }
    }

    /// Code that uses an `impl` touches each of the project's types and traits in its header.
    fn implementers<'a>(
        &self,
        piece: &Piece,
        header: &'a BTreeSet<String>,
    ) -> Option<Vec<&'a String>> {
        let is_ours = |name: &&String| {
            let is_among = |is_hidden| self.types.contains(&(is_hidden, String::clone(name)));
            is_among(true) || !piece.place.is_hidden && is_among(false)
        };
        let all = Vec::from_iter(header.iter().filter(is_ours));
        let is_clear = header.is_disjoint(&self.aliases) && !all.is_empty();
        is_clear.then_some(all)
    }

    /// The code of tests is only in their executables.
    fn everywhere(&self, piece: &Piece, file: &File) -> BTreeSet<Name> {
        let is_shared = file.crates.iter().filter(|it| !it.is_a_test).any(|it| match it.kind {
            CrateKind::Example => self.runs_examples,
            CrateKind::Outer => false,
            CrateKind::Product | CrateKind::CompileTime => !piece.place.is_for_tests,
        });
        let executables = file.crates.iter().map(|it| executable(&it.root));
        executables.chain(is_shared.then(Name::everything)).collect()
    }

    fn has_unseen_code(&self, found: &Found) -> bool {
        let is_unknown = |name: &String| !is_a_known_macro(name) && !self.macros.contains(name);
        found.includes_code || found.macros.iter().any(is_unknown)
    }

    /// Whether the piece may have the word once its macros are expanded.
    fn may_use(&self, Piece { found, .. }: &Piece, word: &str) -> bool {
        let may_have = |it: &Found| it.words.contains(word) || self.has_unseen_code(it);
        may_have(found) || !found.macros.is_disjoint(&self.macros) && may_have(&self.in_macros)
    }

    fn mentioned_by(&self, Piece { found, place, .. }: &Piece) -> BTreeSet<Name> {
        let names_anything = place.attributes == Attributes::Unknown || self.has_unseen_code(found);
        let words = || found.words.iter().map(String::as_str).chain(names_anything.then_some(ANY));
        let mut names = BTreeSet::from_iter(words().map(Name::word));
        // A macro's words mean what they do where it is called.
        if place.is_for_tests || found.macros.contains("macro_rules") {
            names.extend(
                words()
                    .map(hidden)
                    .chain(words().filter(|it| self.tests.contains(*it)).map(test_named)),
            );
        }
        // As in `#[serde(with = "seconds")]`.
        if place.attributes == Attributes::Reading {
            names.extend(found.quoted.iter().map(|it| Name::within("module", it)));
        }
        names
    }
}
