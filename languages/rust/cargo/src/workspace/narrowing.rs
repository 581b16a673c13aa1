//! Leaving out the packages whose tests cannot notice a mutant.

use mutare_language::{BuildContext, LanguageError};
use mutare_schema::RelPath;

use super::{Members, Selection, TestTool};
use crate::resolved::Resolved;
use crate::units::{Packages, Units};

impl Selection {
    /// The tested packages whose tests cannot notice a change in `file`.
    pub(crate) fn unrelated_to(
        &self,
        file: &RelPath,
        members: &Members,
        units: &Units,
    ) -> Packages {
        let noticing = members.noticing(&self.tested, std::slice::from_ref(file), units);
        noticing.map(|noticing| &self.tested - &noticing).unwrap_or_default()
    }

    /// A selection that tests fewer packages, if the rest are then compiled just as before.
    pub(crate) fn narrowed_to(
        &self,
        files: &[RelPath],
        members: &Members,
        Resolved { tools, units, .. }: &Resolved,
        context: &BuildContext,
    ) -> Result<Option<Self>, LanguageError> {
        let mut narrow = self.clone();
        narrow.tested = members.affected(&self.tested, files, units);
        // A filter of nextest's may name any package.
        if narrow.tested.is_empty()
            || narrow.tested == self.tested
            || self.test_tool() == TestTool::Nextest
        {
            return Ok(None);
        }
        let mut cargo =
            tools.cargo(&["test"], context.mirror.root(), &context.state.join("target"));
        cargo.args(narrow.cargo_flags(TestTool::Cargo)).arg("--locked");
        tools.config.allow_unstable_options(&mut cargo, tools.channel());
        // Cargo fails if an option names a feature or a target of a package that is left out.
        let Ok(ours) = Units::ask(&mut cargo, &mut context.supervisor.process_group()?)? else {
            return Ok(None);
        };
        let changed = ours.differing_from(units);
        if let Some(package) = changed {
            tracing::debug!("every package is built, or {package} would have other features");
        }
        Ok(changed.is_none().then_some(narrow))
    }
}
