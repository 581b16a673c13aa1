//! Cutting a file's items into pieces.

use std::collections::BTreeSet;

use mutare_language::parts::PartDraft;
use mutare_schema::PartKind;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{
    Attribute, Block, Ident, ImplItem, Item, ItemImpl, ItemMod, ItemTrait, ItemUse, Signature,
    TraitItem, Visibility,
};

use super::imports::Import;
use super::known::{Attributes, is_linking};
use super::piece::{Found, Piece, Place, Reach, TokenReader};
use super::test_roots::OTHER_DOCS;
use super::{CompiledCrate, File, ReadFile};
use crate::survey::{Returns, gives_an_impl_to_a_macro, has_outside_impl, returns};
use crate::syntax::{InsertionPoint, Source, attributes, identifiers, impl_name, last_name, words};

pub(super) fn cut<'a>(
    source: Source,
    tree: &syn::File,
    crates: Vec<&'a CompiledCrate>,
    read: &ReadFile,
) -> File<'a> {
    let (pieces, imports) = Default::default();
    let mut cutter = Cutter { source: &source, read, pieces, imports, has_distant_children: false };
    let mut around = Around::default();
    around.place.is_for_tests = tree.attrs.iter().any(attributes::marks_test_code);
    let inner = TokenStream::from_iter(tree.attrs.iter().map(ToTokens::to_token_stream));
    let piece =
        cutter.piece("an inner attribute", inner, Reach::Everywhere, &around, source.path.as_str());
    piece.has_values = false;
    if piece.found.words.is_empty() {
        piece.reach = Reach::Named(Vec::new());
    }
    tree.items.iter().for_each(|item| cutter.item(item, &around));
    let Cutter { pieces, imports, has_distant_children, .. } = cutter;
    File { path: source.path, text: source.text, crates, pieces, imports, has_distant_children }
}

struct Cutter<'a> {
    source: &'a Source,
    read: &'a ReadFile<'a>,
    pieces: Vec<Piece>,
    imports: Vec<Import>,
    has_distant_children: bool,
}

#[derive(Clone, Default)]
struct Around {
    place: Place,
    /// Such as `tests::Stack::`.
    prefix: String,
    /// The conditions of the modules, and the header of the `impl` or the trait.
    header: TokenStream,
    /// Set for the members of a trait's `impl`, which may be called without being named.
    implemented: Option<Reach>,
}

impl Around {
    fn of_item(&self, attributes: &[Attribute], visibility: Option<&Visibility>) -> Self {
        let mut around = self.clone();
        let Place { is_for_tests, is_hidden, modules, attributes: most } = &mut around.place;
        *is_hidden = *is_for_tests
            && !modules.is_empty()
            && matches!(visibility, Some(Visibility::Inherited));
        *is_for_tests |= attributes.iter().any(attributes::marks_test_code);
        *most = Attributes::of(attributes).max(*most);
        around
    }

    fn acts_unnamed(&self) -> bool {
        self.place.attributes >= Attributes::Linking
    }
}

impl<'a> Cutter<'a> {
    fn item(&mut self, item: &Item, around: &Around) {
        let named = |name: &Ident| Reach::Named(vec![plain(name)]);
        let (attrs, vis, name, reach) = match item {
            Item::Fn(it) => {
                return self.function(
                    item,
                    &it.attrs,
                    &it.sig,
                    &it.block,
                    &around.of_item(&it.attrs, Some(&it.vis)),
                );
            }
            Item::Impl(it) => return self.impl_block(it, around.of_item(&it.attrs, None)),
            Item::Trait(it) => {
                return self.trait_block(it, around.of_item(&it.attrs, Some(&it.vis)));
            }
            Item::Mod(it) => return self.module(it, around.of_item(&it.attrs, None)),
            Item::Use(it) => return self.import(it, &around.of_item(&it.attrs, Some(&it.vis))),
            Item::Const(it) if it.ident != "_" => {
                (&it.attrs, Some(&it.vis), &it.ident, named(&it.ident))
            }
            Item::Static(it) => (&it.attrs, Some(&it.vis), &it.ident, named(&it.ident)),
            Item::Struct(it) => {
                (&it.attrs, Some(&it.vis), &it.ident, Reach::Type(vec![plain(&it.ident)]))
            }
            Item::Union(it) => {
                (&it.attrs, Some(&it.vis), &it.ident, Reach::Type(vec![plain(&it.ident)]))
            }
            Item::Enum(it) => {
                let names = [&it.ident].into_iter().chain(it.variants.iter().map(|it| &it.ident));
                (&it.attrs, Some(&it.vis), &it.ident, Reach::Type(names.map(plain).collect()))
            }
            Item::Type(it) => (&it.attrs, Some(&it.vis), &it.ident, Reach::Alias(plain(&it.ident))),
            Item::Macro(it) if let Some(name) = &it.ident => (&it.attrs, None, name, named(name)),
            Item::Macro(it) if let Some(name) = last_name(&it.mac.path) => {
                (&it.attrs, None, name, Reach::Everywhere)
            }
            _ => return self.unnamed(item, around),
        };
        let around = around.of_item(attrs, vis);
        let piece = self.named(name, item, reach, &around);
        piece.has_values &= !matches!(item, Item::Struct(_) | Item::Type(_))
            || piece.place.attributes > Attributes::BuiltIn;
        piece.tracks_users_as =
            matches!(item, Item::Macro(it) if it.ident.is_some()).then(|| plain(name));
        self.has_distant_children |= matches!(item, Item::Macro(_))
            && ["mod", "include"].iter().any(|it| identifiers(item).contains(*it));
    }

    fn unnamed(&mut self, code: &impl ToTokens, around: &Around) {
        self.piece("an item", code.to_token_stream(), Reach::Everywhere, around, OTHER_DOCS);
    }

    fn named(
        &mut self,
        name: &Ident,
        code: &impl ToTokens,
        reach: Reach,
        around: &Around,
    ) -> &mut Piece {
        let (label, reach) =
            (format!("`{}{name}`", around.prefix), around.implemented.clone().unwrap_or(reach));
        self.piece(&label, code.to_token_stream(), reach, around, &plain(name))
    }

    fn module(&mut self, module: &ItemMod, mut around: Around) {
        let Some((_, items)) =
            module.content.as_ref().filter(|_| around.place.attributes != Attributes::Unknown)
        else {
            self.has_distant_children |= around.acts_unnamed() || !around.place.modules.is_empty();
            // What changes with the module's files is in their own pieces.
            let (label, reach) = (format!("`mod {}`", module.ident), Reach::Named(Vec::new()));
            self.piece(&label, module.to_token_stream(), reach, &around, OTHER_DOCS);
            return;
        };
        let attributes = TokenStream::from_iter(module.attrs.iter().map(ToTokens::to_token_stream));
        self.piece(
            &format!("`mod {}`", module.ident),
            attributes.clone(),
            Reach::Named(Vec::new()),
            &around,
            OTHER_DOCS,
        );
        around.header.extend(attributes);
        around.place.attributes = Attributes::BuiltIn;
        around.place.modules.push(plain(&module.ident));
        around.prefix += &format!("{}::", module.ident);
        items.iter().for_each(|item| self.item(item, &around));
    }

    fn import(&mut self, item: &ItemUse, around: &Around) {
        let attributes = TokenStream::from_iter(item.attrs.iter().map(ToTokens::to_token_stream));
        let docs = self.read(String::new(), attributes, around);
        self.add_docs(docs.docs, docs.docs_found, OTHER_DOCS);
        for import in Import::all_of(item, &around.place.modules) {
            if import.is_public || import.is_renamed() {
                let reach = match import.bound.clone() {
                    Some(name) if import.is_renamed() => Reach::Alias(name),
                    Some(name) => Reach::Named(vec![name]),
                    None => Reach::Everywhere,
                };
                let label = format!("the import of `{}`", import.path.join("::"));
                let piece = self.piece(&label, TokenStream::new(), reach, around, OTHER_DOCS);
                piece.draft.add(import.text());
                piece
                    .found
                    .words
                    .extend(import.path.last().filter(|_| import.is_renamed()).cloned());
                piece.has_values = false;
            }
            self.imports.push(import);
        }
    }

    fn trait_block(&mut self, block: &ItemTrait, mut around: Around) {
        if around.acts_unnamed() {
            return self.unnamed(block, &around);
        }
        let header = without_its_block(block).0;
        self.named(&block.ident, &header, Reach::Type(vec![plain(&block.ident)]), &around);
        around.header.extend(header);
        around.prefix += &format!("{}::", block.ident);
        for member in &block.items {
            let (attrs, name) = match member {
                TraitItem::Fn(it) if let Some(block) = &it.default => {
                    self.function(
                        member,
                        &it.attrs,
                        &it.sig,
                        block,
                        &around.of_item(&it.attrs, None),
                    );
                    continue;
                }
                TraitItem::Fn(it) => (&it.attrs, &it.sig.ident),
                TraitItem::Const(it) => (&it.attrs, &it.ident),
                TraitItem::Type(it) => (&it.attrs, &it.ident),
                _ => {
                    self.unnamed(member, &around);
                    continue;
                }
            };
            self.named(name, member, Reach::Named(vec![plain(name)]), &around.of_item(attrs, None));
        }
    }

    fn impl_block(&mut self, block: &ItemImpl, mut around: Around) {
        if around.acts_unnamed() {
            return self.unnamed(block, &around);
        }
        let header = without_its_block(block).0;
        let parameters =
            BTreeSet::from_iter(block.generics.type_params().map(|it| plain(&it.ident)));
        let reach = match block.trait_ {
            Some(_) => Reach::Implemented(&identifiers(&header) - &parameters),
            None => Reach::Named(Vec::new()),
        };
        let label = format!("`impl {}{}`", around.prefix, impl_name(block));
        self.piece(&label, header.clone(), reach.clone(), &around, OTHER_DOCS).has_values = false;
        around.implemented = block.trait_.as_ref().map(|_| reach);
        around.header.extend(header);
        around.prefix += &format!("{}::", impl_name(block));
        for member in &block.items {
            let (attrs, name) = match member {
                ImplItem::Fn(it) => {
                    self.function(
                        member,
                        &it.attrs,
                        &it.sig,
                        &it.block,
                        &around.of_item(&it.attrs, None),
                    );
                    continue;
                }
                ImplItem::Const(it) => (&it.attrs, &it.ident),
                ImplItem::Type(it) => (&it.attrs, &it.ident),
                _ => {
                    self.unnamed(member, &around);
                    continue;
                }
            };
            self.named(name, member, Reach::Named(vec![plain(name)]), &around.of_item(attrs, None));
        }
    }

    fn function(
        &mut self,
        whole: &impl ToTokens,
        attrs: &[Attribute],
        signature: &Signature,
        block: &Block,
        around: &Around,
    ) {
        let ((header, code), name) = (without_its_block(whole), plain(&signature.ident));
        let has = |name| attrs.iter().any(|it| last_name(it.path()).is_some_and(|it| it == name));
        let declares_more = has_outside_impl(block)
            || gives_an_impl_to_a_macro(block)
            || identifiers(&code).iter().any(|word| is_linking(word));
        let reach = match &around.implemented {
            _ if declares_more || around.prefix.is_empty() && name == "main" => Reach::Everywhere,
            Some(implemented) => implemented.clone(),
            None if has("test") => Reach::Test(name.clone()),
            None => Reach::Named(vec![name.clone()]),
        };
        let label = format!("`{}{name}`", around.prefix);
        let of_header =
            self.piece(&format!("the signature of {label}"), header, reach.clone(), around, &name);
        of_header.has_values = false;
        let words = of_header.found.words.clone();
        // The type of a future or an `impl Trait`, and a constant, follow from the body.
        let acts_only_if_entered = !declares_more
            && !around.acts_unnamed()
            && signature.constness.is_none()
            && signature.asyncness.is_none()
            && returns(signature, block, &self.source.text) == Returns::Named;
        let body = self.piece(&label, code, reach, around, &name);
        body.found.words.extend(words);
        body.tracks_users_as = has("track_caller").then_some(name);
        body.body = acts_only_if_entered.then(|| InsertionPoint::in_block(block, 0).span());
    }

    /// The examples in its docs become a piece of their own, named `owner`.
    fn piece(
        &mut self,
        label: &str,
        tokens: TokenStream,
        reach: Reach,
        around: &Around,
        owner: &str,
    ) -> &mut Piece {
        let TokenReader { mut draft, mut found, docs, docs_found, .. } =
            self.read(label.to_owned(), tokens, around);
        let mut header = self.read(String::new(), around.header.clone(), around);
        draft.add_all_of(&header.draft);
        found.words.append(&mut header.found.words);
        self.add_docs(docs, docs_found, owner);
        let reach = if around.acts_unnamed() { Reach::Everywhere } else { reach };
        let place = around.place.clone();
        self.pieces.push_mut(Piece {
            draft,
            reach,
            place,
            found,
            has_values: true,
            tracks_users_as: None,
            body: None,
        })
    }

    fn read(&self, label: String, tokens: TokenStream, around: &Around) -> TokenReader<'a> {
        let (Source { path, text, .. }, read) = (self.source, self.read);
        let (found, docs, docs_found) = Default::default();
        let mut reader =
            TokenReader { path, text, read, draft: PartDraft::new(label), found, docs, docs_found };
        reader.add(tokens, around.place.attributes > Attributes::BuiltIn);
        reader
    }

    fn add_docs(&mut self, docs: String, mut found: Found, owner: &str) {
        let may_hold_code =
            ["```", "~~~", "    ", "\t", "concat", "stringify"].iter().any(|it| docs.contains(it));
        if !may_hold_code && found.included.is_empty() {
            return;
        }
        let mut draft = PartDraft::new(format!("the documentation of `{owner}`"));
        draft.kind = PartKind::Example;
        draft.add(&docs);
        found.words.extend(words(&docs).map(str::to_owned));
        let calls = docs
            .split('!')
            .zip(docs.split('!').skip(1))
            .filter(|(_, after)| after.starts_with(['(', '[', '{']));
        found.macros.extend(
            calls
                .filter_map(|(before, _)| words(before).last())
                .filter(|it| !it.is_empty())
                .map(str::to_owned),
        );
        let (reach, place) = (Reach::Docs(owner.to_owned()), Place::default());
        self.pieces.push(Piece {
            draft,
            reach,
            place,
            found,
            has_values: false,
            tracks_users_as: None,
            body: None,
        });
    }
}

/// The tokens before an item's braces, and the braces.
fn without_its_block(item: &impl ToTokens) -> (TokenStream, TokenStream) {
    let mut tokens = Vec::from_iter(item.to_token_stream());
    let block = tokens.pop();
    (tokens.into_iter().collect(), block.into_iter().collect())
}

fn plain(name: &Ident) -> String {
    name.unraw().to_string()
}
