//! The walk through items, down to the code that they hold.

use std::rc::Rc;

use mutare_schema::Reason;
use quote::ToTokens;
use syn::visit::Visit;
use syn::{
    Attribute, Block, Expr, Ident, ImplItem, ImplItemConst, Item, ItemConst, ItemImpl, ItemMacro,
    ReturnType, Safety, Signature, TraitItem,
};

use super::{Attr, Walk};
use crate::operators::Node;
use crate::points::{Code, Context};
use crate::survey::copying::{gives_an_impl_to_a_macro, has_outside_impl, returns};
use crate::survey::placing::{Surroundings, Switches};
use crate::survey::{Body, Constant, Definition, Form, Returns, Table, constants, inference};
use crate::syntax::templates::is_a_metavariable;
use crate::syntax::{
    InsertionPoint, Span, braces, identifiers, impl_name, span_of, span_with_attributes, token_span,
};

/// Where a constant stands.
pub(super) enum Declared<'a> {
    Free(&'a Item),
    /// In an `impl` with neither a trait nor generics.
    InItsType(&'a ImplItemConst),
    Otherwise,
}

impl<'a> Walk<'a> {
    pub(super) fn item(&mut self, item: &'a Item) {
        if let Item::Const(ItemConst { attrs, .. }) | Item::Macro(ItemMacro { attrs, .. }) = item {
            self.note_definition(item, attrs);
        }
        match item {
            Item::Const(it) => self.constant(&it.attrs, &it.ident, &it.expr, Declared::Free(item)),
            Item::Static(it) => self.constant(&it.attrs, &it.ident, &it.expr, Declared::Free(item)),
            Item::Fn(it) => self.function(item, &it.attrs, &it.sig, &it.block),
            Item::Macro(call) => self.macro_item(call),
            Item::Use(import) => self.imports.push(token_span(import)),
            Item::Enum(it) => {
                self.variants.extend(it.variants.iter().map(|it| token_span(&it.ident)));
            }
            Item::Mod(module) => self.named(&module.attrs, &module.ident, |walk| {
                module.content.iter().flat_map(|(_, items)| items).for_each(|item| walk.item(item));
            }),
            Item::Impl(block) => self.named(&block.attrs, impl_name(block), |walk| {
                block.items.iter().for_each(|member| walk.impl_member(block, member));
            }),
            Item::Trait(block) => self.named(&block.attrs, &block.ident, |walk| {
                block.items.iter().for_each(|member| walk.trait_member(member));
            }),
            _ => {}
        }
    }

    fn note_definition(&mut self, item: &Item, attributes: &[Attribute]) {
        self.attributed(|walk| {
            walk.attributes(attributes);
            if walk.attrs.iter().all(|it| matches!(it, Attr::Condition(_))) {
                let definition = Definition::of(item, || walk.condition());
                walk.definitions.extend(definition);
            }
        });
    }

    fn impl_member(&mut self, block: &ItemImpl, member: &'a ImplItem) {
        match member {
            ImplItem::Const(it) if block.trait_.is_none() && block.generics.params.is_empty() => {
                self.constant(&it.attrs, &it.ident, &it.expr, Declared::InItsType(it));
            }
            ImplItem::Const(it) => {
                self.constant(&it.attrs, &it.ident, &it.expr, Declared::Otherwise)
            }
            ImplItem::Macro(call) => self.macro_among_items(&call.attrs, &call.mac),
            ImplItem::Fn(it) => self.function(member, &it.attrs, &it.sig, &it.block),
            _ => {}
        }
    }

    fn trait_member(&mut self, member: &'a TraitItem) {
        match member {
            TraitItem::Const(constant) if let Some((_, value)) = &constant.default => {
                self.constant(&constant.attrs, &constant.ident, value, Declared::Otherwise);
            }
            TraitItem::Fn(method) if let Some(block) = &method.default => {
                self.function(member, &method.attrs, &method.sig, block);
            }
            _ => {}
        }
    }

    pub(super) fn named(
        &mut self,
        attributes: &[Attribute],
        name: impl ToString,
        visit: impl FnOnce(&mut Self),
    ) {
        let around = match self.around.is_quoted {
            true => self.around.clone(),
            false => Surroundings::default(),
        };
        self.named_within(attributes, name.to_string(), around, visit);
    }

    pub(super) fn named_within(
        &mut self,
        attributes: &[Attribute],
        name: String,
        around: Surroundings<'a>,
        visit: impl FnOnce(&mut Self),
    ) {
        self.attributed(|walk| {
            walk.attributes(attributes);
            if !walk.attrs.contains(&Attr::Test) {
                walk.names.push(name);
                walk.within(around, visit);
                walk.names.pop();
            }
        });
    }

    pub(super) fn constant(
        &mut self,
        attributes: &[Attribute],
        name: &Ident,
        value: &'a Expr,
        declared: Declared,
    ) {
        // A copy of a static would be another variable.
        let is_a_const = matches!(declared, Declared::Free(Item::Const(_)));
        let in_its_function = self.around.of_a_local_constant().filter(|_| is_a_const);
        self.named(attributes, name, |walk| {
            walk.around.is_quoted |= walk.has_a_repetition(span_of(value));
            if walk.around.is_quoted {
                return walk.visit_expr(value);
            }
            // A macro may take `const { .. }` as syntax of its own.
            walk.note_if_in_a_macro(match value {
                Expr::Const(inner) => InsertionPoint::in_block(&inner.block, 0),
                _ => InsertionPoint::in_value(value),
            });
            let (form, table) = match declared {
                _ if walk.attrs.contains(&Attr::MayRewrite) => (Form::Fixed, None),
                Declared::Free(it) => {
                    (Form::of(it, walk.condition(), walk.moved_types), Table::of(it))
                }
                Declared::InItsType(it) => {
                    (Form::of_member(it, walk.condition(), walk.moved_types), None)
                }
                Declared::Otherwise => (Form::Fixed, None),
            };
            let (names, borrows) =
                (constants::evaluated_names(value), constants::borrows(form, value));
            walk.constants.push(Constant {
                names,
                table,
                borrows,
                ..walk.entered(token_span(value), form)
            });
            if let (Form::Fixed, Some(around)) = (form, in_its_function) {
                walk.around = around;
            }
            let Form::Computed(parts) = form else { return walk.visit_expr(value) };
            let value = constants::borrowed_temporary(value).map_or(value, |it| &it.expr);
            walk.around.is_const = true;
            let entry = InsertionPoint::in_value(value);
            walk.open_body(parts.item, Some(token_span(name)), entry, Returns::Named);
            if let Expr::Block(inner) = value {
                walk.infer(&inner.block, Returns::Named);
            }
            walk.visit_expr(value);
        });
    }

    fn infer(&mut self, body: &Block, returns: Returns) {
        let (open, numbers) = inference::variables(body, self.text, returns, self.functions);
        // What an opaque type stands for is inferred from the whole body.
        self.around.open_variables = (returns == Returns::Named).then(|| Rc::new(open));
        self.around.numbers = Rc::new(numbers);
    }

    /// The item that the walk has just entered.
    fn entered(&self, code: Span, form: Form) -> Constant {
        let mut path = self.names.iter().rev().cloned();
        Constant {
            name: path.next().unwrap_or_default(),
            owner: path.next(),
            ..Constant::new(code, form)
        }
    }

    fn function(
        &mut self,
        whole: &impl ToTokens,
        attributes: &[Attribute],
        signature: &'a Signature,
        block: &'a Block,
    ) {
        self.named(attributes, &signature.ident, |walk| {
            walk.around.signature = Some(signature);
            let is_unsafe = matches!(signature.safety, Safety::Unsafe(_));
            walk.around.left_out = walk.around.left_out.or(is_unsafe.then_some(Reason::Unsafe));
            let stands_alone = !has_outside_impl(block);
            // Thawing goes by name, and only the callers of a template know this one.
            if signature.constness.is_some() && is_a_metavariable(&signature.ident) {
                walk.around.is_quoted = true;
            }
            if !walk.around.is_quoted {
                walk.open_function(whole, signature, block, stands_alone);
            }
            walk.mark_tail(block);
            walk.visit_block(block);
            if stands_alone {
                // Other code may not compile without the `impl`, which a switch would keep.
                walk.around.body = walk.around.body.filter(|_| !gives_an_impl_to_a_macro(block));
                walk.left_out(walk.exclusions.of_block(block), |walk| {
                    walk.propose(Node::Function(block))
                });
            }
        });
    }

    fn open_function(
        &mut self,
        whole: &impl ToTokens,
        signature: &Signature,
        block: &Block,
        stands_alone: bool,
    ) {
        let returns = returns(signature, block, self.text);
        let whole_spans = [span_with_attributes(whole), token_span(whole)];
        let item = whole_spans.into_iter().find(|&span| self.is_whole(span));
        // A template's copies would all have one name.
        let has_a_name = stands_alone && item.is_some() && !is_a_metavariable(&signature.ident);
        let name = has_a_name.then(|| token_span(&signature.ident));
        // Nothing can be put around code that may end inside a repetition.
        let (braces, is_repeated) = (braces(block), self.has_a_repetition(braces(block)));
        let entry = match is_repeated {
            true => InsertionPoint::Statements(Span::new(braces.start + 1, braces.end - 1)),
            false => InsertionPoint::in_block(block, 0),
        };
        self.around.is_const = signature.constness.is_some();
        self.around.can_copy_constants =
            !self.around.is_const && !constants::any_may_not_end(block);
        self.open_body(item.unwrap_or(braces), name, entry, returns);
        self.note_if_in_a_macro(entry);
        if let Some(keyword) = &signature.constness {
            let function = self.entered(braces, Form::Function { keyword: token_span(keyword) });
            self.constants.push(Constant { names: identifiers(block), ..function });
        }
        self.around.is_quoted = is_repeated;
        if !is_repeated {
            self.infer(block, returns);
            self.find_points(Code::Function(token_span(whole), block));
        }
        if self.attrs.contains(&Attr::Template) {
            self.around.switches = Switches::Wide;
            if let (ReturnType::Type(_, written), Returns::Named) = (&signature.output, returns) {
                let written = Some(token_span(written));
                let given =
                    written.filter(|&it| it.text(self.text).contains('$') && self.is_whole(it));
                self.bodies.last_mut().expect("a body was just opened").given_type = given;
            }
        }
    }

    pub(super) fn open_body(
        &mut self,
        item: Span,
        name: Option<Span>,
        entry: InsertionPoint,
        returns: Returns,
    ) {
        let may_be_rewritten = self.attrs.contains(&Attr::MayRewrite);
        let (is_const, repeats) = (self.around.is_const, Vec::new());
        self.around.body = Some(self.bodies.len());
        (self.around.entry, self.around.reach_point) = (Some(entry), Some(entry));
        self.bodies.push(Body {
            item,
            name,
            entry,
            repeats,
            parts: Vec::new(),
            may_be_rewritten,
            is_const,
            returns,
            given_type: None,
        });
    }

    /// Finds the coverage points of the body that the walk has just opened.
    pub(super) fn find_points(&mut self, code: Code) {
        // A closure is found with the function that it is in.
        let is_found = matches!(code, Code::ClosureBody(_)) && self.around.signature.is_some();
        if !is_found && !self.attrs.contains(&Attr::Test) {
            let (text, condition, body) = (self.text, self.condition(), self.around.body);
            let needs_a_switch = self.around.is_const || self.attrs.contains(&Attr::MayRewrite);
            let (item, macros) = (self.item_path(), self.macros);
            let is_a_template = self.attrs.contains(&Attr::Template);
            let (points, conditions) = (&mut self.points, &mut self.conditions);
            Context {
                text,
                macros,
                points,
                conditions,
                condition,
                body,
                needs_a_switch,
                is_a_template,
            }
            .find(item, code);
        }
    }
}
