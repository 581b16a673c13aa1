//! The walk's call to the finder of coverage points.

use super::{Attr, Walk};
use crate::points::{Code, Finder};

impl Walk<'_> {
    /// For the body that the walk has just opened.
    pub(super) fn find_points(&mut self, code: Code) {
        // A closure is found with the function that it is in.
        let is_found = matches!(code, Code::ClosureBody(_)) && self.around.signature.is_some();
        if !is_found && !self.attrs.contains(&Attr::Test) {
            let (condition, body) = (self.condition(), self.around.body);
            let is_const = self.around.signature.is_some_and(|it| it.constness.is_some());
            let needs_a_switch = is_const || self.attrs.contains(&Attr::MayRewrite);
            let (points, conditions) = (&mut self.points, &mut self.conditions);
            Finder { text: self.text, points, conditions, condition, body, needs_a_switch }
                .find(self.names.join("::"), code);
        }
    }
}
