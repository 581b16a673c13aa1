//! Which parts of the code may now do something else than they did. No I/O.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use mutare_language::parts::{Part, Parts, TestRoots};
use mutare_schema::{Code, Mark, Name, PartDigest, PartKind};

/// Says what has changed, as a sentence.
pub(super) type Why = Rc<str>;

#[derive(Default)]
pub(super) struct ChangedParts<'a> {
    by_key: HashMap<&'a str, Why>,
    by_mark: HashMap<Mark, Why>,
    by_name: HashMap<&'a Name, Why>,
    /// For a run that may have entered any part.
    pub(super) of_any_code: Option<Why>,
    /// For a test that may use any part that has no mark.
    of_any_unmarked: Option<Why>,
}

impl<'a> ChangedParts<'a> {
    pub(super) fn between(then: &'a Code, now: &'a [Part]) -> Self {
        let old: HashMap<_, _> = then.parts.iter().map(|it| (it.key.as_str(), it)).collect();
        let new: HashMap<_, _> =
            now.iter().map(|it| (it.digest.key.as_str(), &it.digest)).collect();
        let mut causes = Vec::new();
        for part in now.iter().map(|it| &it.digest).chain(&then.parts) {
            let how = match (old.get(&*part.key), new.get(&*part.key)) {
                (Some(old), Some(new)) if old.digest == new.digest => continue,
                (Some(_), Some(_)) => "has changed",
                (None, _) => "is new",
                (_, None) => "is gone",
            };
            causes.push((part, Why::from(format!("{} {how}", part.key))));
        }
        Self::spreading(causes, then, now)
    }

    /// The parts that count steps now and did not then, as after a change of scope.
    pub(super) fn counted_anew(then: &'a Code, now: &'a Parts) -> Self {
        let old: HashSet<_> = then.counted.iter().map(|&it| &then.parts[it as usize].key).collect();
        let counted = now.counted.iter().map(|&it| &now.all[it as usize].digest);
        let cause = |it: &'a PartDigest| (it, format!("the steps of {} now count", it.key).into());
        Self::spreading(
            counted.filter(|it| !old.contains(&it.key)).map(cause).collect(),
            then,
            &now.all,
        )
    }

    /// A change spreads to each part that mentions a name of a changed one. It stops at a part that
    /// had a mark, since the runs that entered such a part are known.
    fn spreading(mut waiting: Vec<(&'a PartDigest, Why)>, then: &'a Code, now: &'a [Part]) -> Self {
        let key_of = |part: u32| then.parts[part as usize].key.as_str();
        let marked: HashSet<_> = then.marks.iter().map(|(_, part)| key_of(*part)).collect();
        let mut users = HashMap::<&Name, Vec<&PartDigest>>::new();
        for part in now {
            part.mentions.iter().for_each(|name| users.entry(name).or_default().push(&part.digest));
        }
        // A part that has changed itself is its own cause.
        let by_key = waiting.iter().map(|(part, why)| (part.key.as_str(), why.clone())).collect();
        let mut changed = Self { by_key, ..Self::default() };
        while let Some((part, why)) = waiting.pop() {
            if part.kind == PartKind::Code {
                changed.of_any_code.get_or_insert_with(|| why.clone());
            }
            if marked.contains(part.key.as_str()) {
                continue;
            }
            changed.of_any_unmarked.get_or_insert_with(|| why.clone());
            for name in &part.declares {
                changed.by_name.entry(name).or_insert_with(|| why.clone());
                for user in users.remove(name).into_iter().flatten() {
                    if !changed.by_key.contains_key(user.key.as_str()) {
                        changed.by_key.insert(&user.key, why.clone());
                        waiting.push((user, why.clone()));
                    }
                }
            }
        }
        let of_mark = |&(mark, part)| Some((mark, changed.by_key.get(key_of(part))?.clone()));
        changed.by_mark = then.marks.iter().filter_map(of_mark).collect();
        changed
    }

    pub(super) fn of_part(&self, part: &PartDigest) -> Option<Why> {
        self.by_key.get(part.key.as_str()).cloned()
    }

    pub(super) fn of_name(&self, name: &Name) -> Option<Why> {
        self.by_name.get(name).cloned()
    }

    /// Leaves out the parts that have marks.
    pub(super) fn of_test(&self, roots: Option<&TestRoots>) -> Option<Why> {
        let Some(roots) = roots else { return self.of_any_unmarked.clone() };
        roots.mentions.iter().chain([&Name::everything()]).find_map(|name| self.of_name(name))
    }

    /// `marks` are as the earlier run numbered them.
    pub(super) fn of_marks(&self, mut marks: impl Iterator<Item = Mark>) -> Option<Why> {
        marks.find_map(|mark| self.by_mark.get(&mark).cloned())
    }
}
