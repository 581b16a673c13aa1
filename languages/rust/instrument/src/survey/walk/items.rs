//! The walk through items, down to the code that they hold.

use std::rc::Rc;

use mutare_schema::Reason;
use quote::ToTokens;
use syn::visit::Visit;
use syn::{Attribute, Block, Expr, Ident, ImplItem, Item, Safety, Signature, TraitItem};

use super::{Attr, Walk};
use crate::operators::Node;
use crate::points::{Code, Context};
use crate::survey::copying::{has_outside_impl, returns};
use crate::survey::placing::Surroundings;
use crate::survey::{Body, Constant, Form, Returns, Table, inference};
use crate::syntax::{
    InsertionPoint, Span, identifiers, impl_name, span_with_attributes, token_span,
};

impl<'a> Walk<'a> {
    pub(super) fn item(&mut self, item: &'a Item) {
        match item {
            Item::Const(it) => self.constant(&it.attrs, &it.ident, &it.expr, Some(item)),
            Item::Static(it) => self.constant(&it.attrs, &it.ident, &it.expr, Some(item)),
            Item::Fn(it) => self.function(item, &it.attrs, &it.sig, &it.block),
            Item::Macro(call) => self.macro_among_items(&call.attrs, &call.mac),
            Item::Mod(module) => self.named(&module.attrs, module.ident.to_string(), |walk| {
                module.content.iter().flat_map(|(_, items)| items).for_each(|item| walk.item(item));
            }),
            Item::Impl(block) => self.named(&block.attrs, impl_name(block), |walk| {
                block.items.iter().for_each(|member| walk.impl_member(member));
            }),
            Item::Trait(block) => self.named(&block.attrs, block.ident.to_string(), |walk| {
                block.items.iter().for_each(|member| walk.trait_member(member));
            }),
            _ => {}
        }
    }

    fn impl_member(&mut self, member: &'a ImplItem) {
        match member {
            ImplItem::Const(it) => self.constant(&it.attrs, &it.ident, &it.expr, None),
            ImplItem::Macro(call) => self.macro_among_items(&call.attrs, &call.mac),
            ImplItem::Fn(it) => self.function(member, &it.attrs, &it.sig, &it.block),
            _ => {}
        }
    }

    fn trait_member(&mut self, member: &'a TraitItem) {
        match member {
            TraitItem::Const(constant) if let Some((_, value)) = &constant.default => {
                self.constant(&constant.attrs, &constant.ident, value, None);
            }
            TraitItem::Fn(method) if let Some(block) = &method.default => {
                self.function(member, &method.attrs, &method.sig, block);
            }
            _ => {}
        }
    }

    fn named(&mut self, attributes: &[Attribute], name: String, visit: impl FnOnce(&mut Self)) {
        self.attributed(|walk| {
            walk.attributes(attributes);
            if !walk.attrs.contains(&Attr::Test) {
                walk.names.push(name);
                walk.within(Surroundings::default(), visit);
                walk.names.pop();
            }
        });
    }

    /// `free` is the item, unless it is a member of an `impl` or a trait.
    fn constant(
        &mut self,
        attributes: &[Attribute],
        name: &Ident,
        value: &'a Expr,
        free: Option<&Item>,
    ) {
        self.named(attributes, name.to_string(), |walk| {
            let free = free.filter(|_| !walk.attrs.contains(&Attr::MayRewrite));
            let form =
                free.map_or(Form::Fixed, |item| Form::of(item, walk.condition(), walk.moved_types));
            walk.note_constant(value, form, free.and_then(Table::of));
            walk.visit_expr(value);
        });
    }

    /// Records the item that the walk has just entered.
    fn note_constant(&mut self, code: &impl ToTokens, form: Form, table: Option<Table>) {
        let mut names = self.names.iter().rev().cloned();
        let (name, owner) = (names.next().unwrap_or_default(), names.next());
        let (names, code) = (identifiers(code), token_span(code));
        self.constants.push(Constant { name, owner, code, names, form, table });
    }

    fn function(
        &mut self,
        whole: &impl ToTokens,
        attributes: &[Attribute],
        signature: &'a Signature,
        block: &'a Block,
    ) {
        self.named(attributes, signature.ident.to_string(), |walk| {
            walk.around.signature = Some(signature);
            walk.around.left_out =
                matches!(signature.safety, Safety::Unsafe(_)).then_some(Reason::Unsafe);
            let returns = returns(signature, block, walk.text);
            let stands_alone = !has_outside_impl(block);
            let name = stands_alone.then(|| token_span(&signature.ident));
            walk.open_body(
                span_with_attributes(whole),
                name,
                InsertionPoint::in_block(block, 0),
                returns,
            );
            if let Some(keyword) = &signature.constness {
                walk.note_constant(block, Form::Function { keyword: token_span(keyword) }, None);
            }
            let (open, numbers) = inference::variables(block, walk.text, returns, walk.functions);
            // What an opaque type stands for is inferred from the whole body.
            walk.around.open_variables = (returns == Returns::Named).then(|| Rc::new(open));
            walk.around.numbers = Rc::new(numbers);
            walk.find_points(Code::Function(token_span(whole), block));
            walk.mark_tail(block);
            walk.visit_block(block);
            if stands_alone {
                walk.left_out(walk.exclusions.of_block(block), |walk| {
                    walk.propose(Node::Function(block))
                });
            }
        });
    }

    pub(super) fn open_body(
        &mut self,
        item: Span,
        name: Option<Span>,
        entry: InsertionPoint,
        returns: Returns,
    ) {
        let may_be_rewritten = self.attrs.contains(&Attr::MayRewrite);
        let (is_const, repeats) = (self.around.is_in_a_const_fn(), Vec::new());
        self.around.body = Some(self.bodies.len());
        (self.around.entry, self.around.reach_point) = (Some(entry), Some(entry));
        self.bodies.push(Body { item, name, entry, repeats, may_be_rewritten, is_const, returns });
    }

    /// Finds the coverage points of the body that the walk has just opened.
    pub(super) fn find_points(&mut self, code: Code) {
        // A closure is found with the function that it is in.
        let is_found = matches!(code, Code::ClosureBody(_)) && self.around.signature.is_some();
        if !is_found && !self.attrs.contains(&Attr::Test) {
            let (text, condition, body) = (self.text, self.condition(), self.around.body);
            let needs_a_switch =
                self.around.is_in_a_const_fn() || self.attrs.contains(&Attr::MayRewrite);
            let (points, conditions) = (&mut self.points, &mut self.conditions);
            Context { text, points, conditions, condition, body, needs_a_switch }
                .find(self.names.join("::"), code);
        }
    }
}
