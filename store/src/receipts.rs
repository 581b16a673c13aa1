//! Empty files whose names say which shard a partial is of, so that a worker need not read the others'.
//!
//! A receipt counts only beside its partial at its full size, and any other partial is read. So a lost
//! or a deleted file of either kind costs requests, and hides no work.

use std::collections::{BTreeMap, BTreeSet};

use mutare_schema::{Digest, Document, Kind, Partial, RunId, Shard, Split};
use object_store::path::Path;

use crate::{Seen, Store, StoreError, layout};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Receipt {
    Part,
    /// With the shard's other receipts, this one leaves nothing to do.
    Last,
    /// As `Last`, but for attempts that came out unmeasured.
    Tried,
}

/// How far the shards of one split are, by their indices.
#[derive(Debug, Default)]
pub struct SplitSurvey {
    pub claimed: BTreeSet<u32>,
    pub finished: BTreeSet<u32>,
    /// For each that has a receipt, how often it has been tried to its end, with some attempts unmeasured.
    pub tries: BTreeMap<u32, usize>,
    /// The new partials that have no receipt of this split.
    pub others: Vec<Partial>,
}

impl Store {
    /// The receipt goes first, or other workers would meanwhile have to read the partial.
    pub fn put_with_receipt(
        &self,
        partial: &Partial,
        receipt: Receipt,
        seen: &mut Seen,
    ) -> Result<(), StoreError> {
        let Partial { identities, split, shard, .. } = *partial;
        let bytes = partial.encode();
        let name = format!("{}.{}.{receipt}", Digest::of_content(&bytes), bytes.len());
        self.put_bytes(&layout::receipts(identities.run, split, shard).join(name), Vec::new())?;
        self.put_partial(partial)?;
        seen.0.insert(layout::partial(identities.run, &bytes));
        Ok(())
    }

    pub fn survey(
        &self,
        run: RunId,
        split: Split,
        shard_count: u32,
        seen: &mut Seen,
    ) -> Result<SplitSurvey, StoreError> {
        let partials =
            self.runtime.block_on(self.backend.entries(&layout::partials(run)))?.into_iter();
        let partials = partials.filter(|it| layout::kind(&it.key) == Some(Kind::Partial));
        let held = BTreeSet::from_iter(partials.map(|it| (it.key, it.size)));
        let keys =
            self.runtime.block_on(self.backend.list(&layout::split(run, split, shard_count)))?;
        let (mut unnamed, mut by_shard) = (held.clone(), BTreeMap::<_, Vec<_>>::new());
        for (index, partial, receipt) in keys.iter().filter_map(|it| read_receipt(run, it)) {
            unnamed.remove(&partial);
            by_shard.entry(index).or_default().push(held.contains(&partial).then_some(receipt));
        }
        let is_finished =
            |receipts: &[_]| receipts.contains(&Some(Receipt::Last)) && !receipts.contains(&None);
        Ok(SplitSurvey {
            claimed: keys.iter().filter_map(layout::claimed_index).collect(),
            finished: by_shard.iter().filter(|it| is_finished(it.1)).map(|it| *it.0).collect(),
            tries: by_shard
                .iter()
                .map(|(index, all)| {
                    (*index, all.iter().filter(|it| **it == Some(Receipt::Tried)).count())
                })
                .collect(),
            others: self.unseen_partials(
                run,
                unnamed.into_iter().map(|it| it.0).collect(),
                seen,
            )?,
        })
    }

    /// As [`Self::new_partials`], for those that have a receipt of this shard.
    pub fn new_partials_of(
        &self,
        run: RunId,
        split: Split,
        shard: Shard,
        seen: &mut Seen,
    ) -> Result<Vec<Partial>, StoreError> {
        let keys =
            self.runtime.block_on(self.backend.list(&layout::receipts(run, split, shard)))?;
        let keys = keys.iter().filter_map(|it| read_receipt(run, it)).map(|(_, (key, _), _)| key);
        self.unseen_partials(run, keys.collect(), seen)
    }
}

/// The shard's index, the partial's key and size, and the kind of receipt.
fn read_receipt(run: RunId, key: &Path) -> Option<(u32, (Path, u64), Receipt)> {
    let mut names = key.as_ref().rsplit(['/', '.']);
    let (receipt, size) = (names.next()?.parse().ok()?, names.next()?.parse().ok()?);
    let partial =
        layout::document(layout::partials(run), Kind::Partial, names.next()?.parse().ok()?);
    Some((names.next()?.parse().ok()?, (partial, size), receipt))
}
