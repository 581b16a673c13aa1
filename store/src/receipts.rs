//! Empty files whose names say which shard a partial is of, so that a worker need not read the others'.
//!
//! A receipt counts only beside its partial, and a partial with no receipt is read. So a lost or a
//! deleted file of either kind costs requests, and hides no work.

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
}

/// How far the shards of one split are, by their indices.
#[derive(Debug, Default)]
pub struct SplitSurvey {
    pub claimed: BTreeSet<u32>,
    /// Those that have a receipt.
    pub begun: BTreeSet<u32>,
    pub finished: BTreeSet<u32>,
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
        let content = Digest::of_content(&partial.encode());
        let name =
            layout::receipts(identities.run, split, shard).join(format!("{content}.{receipt}"));
        self.put_bytes(&name, Vec::new())?;
        self.put_partial(partial)?;
        seen.0.insert(partial_key(identities.run, content));
        Ok(())
    }

    pub fn survey(
        &self,
        run: RunId,
        split: Split,
        shard_count: u32,
        seen: &mut Seen,
    ) -> Result<SplitSurvey, StoreError> {
        let held = BTreeSet::from_iter(self.list(&layout::partials(run), Kind::Partial)?);
        let keys =
            self.runtime.block_on(self.backend.list(&layout::split(run, split, shard_count)))?;
        let (mut unnamed, mut by_shard) = (held.clone(), BTreeMap::<_, Vec<_>>::new());
        for (index, content, receipt) in keys.iter().filter_map(read_receipt) {
            let key = partial_key(run, content);
            unnamed.remove(&key);
            by_shard.entry(index).or_default().push(held.contains(&key).then_some(receipt));
        }
        let is_finished =
            |receipts: &[_]| receipts.contains(&Some(Receipt::Last)) && !receipts.contains(&None);
        Ok(SplitSurvey {
            claimed: keys.iter().filter_map(layout::claimed_index).collect(),
            finished: by_shard.iter().filter(|it| is_finished(it.1)).map(|it| *it.0).collect(),
            begun: by_shard.into_keys().collect(),
            others: self.unseen_partials(run, Vec::from_iter(unnamed), seen)?,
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
        let keys =
            keys.iter().filter_map(read_receipt).map(|(_, content, _)| partial_key(run, content));
        self.unseen_partials(run, keys.collect(), seen)
    }
}

fn partial_key(run: RunId, content: Digest) -> Path {
    layout::document(layout::partials(run), Kind::Partial, content)
}

fn read_receipt(key: &Path) -> Option<(u32, Digest, Receipt)> {
    let mut names = key.as_ref().rsplit('/');
    let (content, receipt) = names.next()?.split_once('.')?;
    Some((names.next()?.parse().ok()?, content.parse().ok()?, receipt.parse().ok()?))
}
