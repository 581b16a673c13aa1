//! The `use` items of a file, and which of them give a piece its meaning.

use std::collections::BTreeSet;

use camino::Utf8Path;
use quote::ToTokens;
use syn::{ItemUse, UseTree, Visibility};

use super::File;
use super::piece::Piece;

/// One leaf of a `use`.
pub(super) struct Import {
    /// The inline modules around it.
    pub(super) modules: Vec<String>,
    pub(super) path: Vec<String>,
    /// `None` for a glob.
    pub(super) bound: Option<String>,
    pub(super) is_public: bool,
    pub(super) attributes: String,
}

impl Import {
    pub(super) fn all_of(item: &ItemUse, modules: &[String]) -> Vec<Self> {
        let conditions = item.attrs.iter().filter(|it| {
            it.path().segments.iter().any(|it| it.ident.to_string().starts_with("cfg"))
        });
        let attributes = String::from_iter(conditions.map(|it| it.to_token_stream().to_string()));
        let (mut found, mut waiting) = (Vec::new(), vec![(Vec::<String>::new(), &item.tree)]);
        while let Some((mut path, tree)) = waiting.pop() {
            let mut push = |name: &syn::Ident| {
                path.extend(
                    (name != "self" || path.is_empty()).then(|| name.to_string().replace("r#", "")),
                );
                path.clone()
            };
            let (path, bound) = match tree {
                UseTree::Path(it) => {
                    waiting.push((push(&it.ident), &it.tree));
                    continue;
                }
                UseTree::Group(it) => {
                    waiting.extend(it.items.iter().map(|tree| (path.clone(), tree)));
                    continue;
                }
                UseTree::Name(it) => (push(&it.ident), path.last().cloned()),
                UseTree::Rename(it) => {
                    (push(&it.ident), Some(it.rename.to_string().replace("r#", "")))
                }
                UseTree::Glob(_) => (path, None),
            };
            let is_public = !matches!(item.vis, Visibility::Inherited);
            found.push(Self {
                modules: modules.to_vec(),
                path,
                bound,
                is_public,
                attributes: attributes.clone(),
            });
        }
        found
    }

    pub(super) fn is_renamed(&self) -> bool {
        self.bound.as_ref().is_some_and(|bound| Some(bound) != self.path.last())
    }

    pub(super) fn text(&self) -> String {
        format!("{}{} as {:?}", self.attributes, self.path.join("::"), self.bound)
    }

    /// `types` are the project's own that no trait shares a name with.
    fn may_be_a_trait(&self, types: &BTreeSet<String>) -> bool {
        let (Some(first), Some(name)) = (self.path.first(), self.path.last()) else { return false };
        let is_ours = ["crate", "self", "super"].contains(&first.as_str()) && types.contains(name);
        name.starts_with(char::is_uppercase) && !name.contains('_') && !is_ours
    }

    /// Whether it is a glob of anything but the module around it, in the same file.
    fn reaches_out(&self) -> bool {
        self.bound.is_none() && (self.modules.is_empty() || self.path != ["super"])
    }
}

/// What the pieces of one file can see of the imports in all files.
pub(super) struct ImportsInView<'a> {
    own: &'a [Import],
    of_ancestors: Vec<&'a Import>,
    public: &'a [&'a Import],
    types: &'a BTreeSet<String>,
}

impl<'a> ImportsInView<'a> {
    pub(super) fn of(
        file: &'a File,
        files: &'a [File],
        public: &'a [&'a Import],
        types: &'a BTreeSet<String>,
    ) -> Self {
        let ancestors = files.iter().filter(|it| it.path != file.path && is_an_ancestor(it, file));
        let of_ancestors = ancestors
            .flat_map(|it| {
                it.imports
                    .iter()
                    .filter(|import| import.modules.is_empty() || it.has_distant_children)
            })
            .collect();
        Self { own: &file.imports, of_ancestors, public, types }
    }

    /// Those that bind one of its words, and those that may bring it a trait or any name.
    pub(super) fn of_piece(&self, piece: &Piece, uses: impl Fn(&str) -> bool) -> BTreeSet<String> {
        if piece.found.words.is_empty() {
            return BTreeSet::new();
        }
        let own = || self.own.iter().filter(|it| piece.place.modules.starts_with(&it.modules));
        let is_named = |it: &&Import| it.bound.as_deref().is_some_and(&uses);
        let is_ambient =
            |it: &&Import| it.bound.is_none() || piece.has_values && it.may_be_a_trait(self.types);
        let ancestors = || self.of_ancestors.iter().copied();
        let has_a_glob = own().any(Import::reaches_out);
        let through_globs = ancestors().chain(self.public.iter().copied()).filter(|_| has_a_glob);
        let ambient = own().chain(through_globs).filter(is_ambient);
        own().chain(ancestors()).filter(is_named).chain(ambient).map(Import::text).collect()
    }
}

/// A module sees the private imports of those around it.
fn is_an_ancestor(outer: &File, inner: &File) -> bool {
    let path = Utf8Path::new(outer.path.as_str());
    let is_a_root = outer.crates.iter().any(|it| it.root == outer.path);
    let folder = match path.parent() {
        Some(parent) if is_a_root || path.file_name() == Some("mod.rs") => parent.to_owned(),
        _ => path.with_extension(""),
    };
    outer.crates.iter().any(|it| it.files.contains(&inner.path))
        && (outer.has_distant_children || Utf8Path::new(inner.path.as_str()).starts_with(folder))
}
