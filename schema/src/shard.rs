//! One share of a run's attempts.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{MAX_SHARDS, Ordinal};

/// Shard `index` of `count`, counting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Shard {
    count: u32,
    index: u32,
}

#[derive(Deserialize)]
struct Unchecked {
    count: u32,
    index: u32,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ShardError {
    #[error("{0:?} is not a shard: write K/N, such as 1/8")]
    Syntax(String),
    #[error(
        "there is no shard 0/{count}: shards count from 1, so use 1/{count} to {count}/{count}"
    )]
    Zero { count: u32 },
    #[error("there is no shard {index}/{count}: the last is {count}/{count}")]
    PastTheLast { index: u32, count: u32 },
    #[error("the number of shards must be from 1 to {MAX_SHARDS}, not {0}")]
    Count(u32),
}

impl Shard {
    /// All of a run.
    pub const WHOLE: Self = Self { count: 1, index: 1 };

    pub fn new(index: u32, count: u32) -> Result<Self, ShardError> {
        match index {
            _ if !(1..=MAX_SHARDS).contains(&count) => Err(ShardError::Count(count)),
            0 => Err(ShardError::Zero { count }),
            _ if index > count => Err(ShardError::PastTheLast { index, count }),
            _ => Ok(Self { count, index }),
        }
    }

    pub fn index(self) -> u32 {
        self.index
    }

    pub fn count(self) -> u32 {
        self.count
    }

    /// Every shard of a split into `count`, in order.
    pub fn all(count: u32) -> impl Iterator<Item = Self> {
        (1..=count).filter_map(move |index| Self::new(index, count).ok())
    }

    /// The shard's attempts when there is no plan. Neighbours cost alike, so shards take turns.
    pub fn matrix_attempts(self, mutant_count: usize) -> impl Iterator<Item = Ordinal> {
        let end = u32::try_from(mutant_count).unwrap_or(u32::MAX);
        (self.index - 1..end).step_by(self.count as usize).map(Ordinal)
    }

    /// The shard's routines. Shards take turns at these, however the attempts are split.
    pub(crate) fn share_of<I: Iterator + Clone>(
        self,
        all: I,
    ) -> impl Iterator<Item = I::Item> + Clone {
        all.skip(self.index as usize - 1).step_by(self.count as usize)
    }

    pub(crate) fn holds_in_matrix(self, attempt: Ordinal) -> bool {
        attempt.0 % self.count == self.index - 1
    }
}

impl TryFrom<Unchecked> for Shard {
    type Error = ShardError;

    fn try_from(shard: Unchecked) -> Result<Self, ShardError> {
        Self::new(shard.index, shard.count)
    }
}

impl FromStr for Shard {
    type Err = ShardError;

    fn from_str(text: &str) -> Result<Self, ShardError> {
        let numbers = text.split_once('/').and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
        let (index, count) = numbers.ok_or_else(|| ShardError::Syntax(text.to_owned()))?;
        Self::new(index, count)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
