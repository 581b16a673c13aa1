//! The process groups that a child's descendants found. A virtual machine may start every program
//! in a group of its own, which a kill of the lane's group would miss.

use std::collections::HashSet;
use std::io;

use rustix::process::Pid;

use super::guardian::kill_group;
use super::{Supervisor, host};

pub(super) struct Offspring {
    supervisor: Supervisor,
    lane: Pid,
    /// Each had a member at the last look, and so its id was not free for a stranger to take.
    groups: HashSet<Pid>,
}

impl Offspring {
    pub(super) fn of(supervisor: Supervisor, lane: Pid) -> Self {
        Self { supervisor, lane, groups: HashSet::new() }
    }

    /// Tells the guardian of the groups that there are now.
    pub(super) fn guard(&mut self) -> io::Result<()> {
        let found = self.find();
        let mut guardian = self.supervisor.guardian();
        self.groups.difference(&found).for_each(|&gone| guardian.release(gone));
        found.difference(&self.groups).try_for_each(|&new| guardian.guard(new))?;
        self.groups = found;
        Ok(())
    }

    /// As of the last look, and with the lane's.
    pub(super) fn groups(&self) -> Vec<Pid> {
        self.groups.iter().copied().chain([self.lane]).collect()
    }

    pub(super) fn kill(&mut self) {
        self.find().into_iter().chain([self.lane]).for_each(kill_group);
        self.groups.drain().for_each(|group| self.supervisor.guardian().release(group));
    }

    fn find(&self) -> HashSet<Pid> {
        let is_known = |group| group == self.lane || self.groups.contains(&group);
        let (mut ours, mut others): (Vec<_>, Vec<_>) =
            host::processes().into_iter().partition(|process| is_known(process.group));
        let mut next = 0;
        while let Some(parent) = ours.get(next).map(|process| process.id) {
            ours.extend(others.extract_if(.., |process| process.parent == parent));
            next += 1;
        }
        // A group counts only if one of ours founded it, and not if one merely joined it.
        let founded = ours.iter().filter(|it| it.id == it.group || is_known(it.group));
        founded.map(|process| process.group).filter(|&group| group != self.lane).collect()
    }
}
