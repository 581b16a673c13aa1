//! Scores and thresholds, with no floating point.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The most decimals of a percentage that are read or written.
const MAX_DECIMALS: usize = 15;

/// A fraction from 0 to 1, in lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Ratio {
    numerator: u64,
    denominator: u64,
}

#[derive(Deserialize)]
struct Unchecked {
    numerator: u64,
    denominator: u64,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a percentage from 0 to 100 with at most {MAX_DECIMALS} decimals")]
pub struct RatioError(String);

impl Ratio {
    /// `None` when the denominator is 0, or less than the numerator.
    pub fn new(numerator: u64, denominator: u64) -> Option<Self> {
        (denominator > 0 && numerator <= denominator).then(|| {
            let (mut divisor, mut rest) = (denominator, numerator);
            while rest > 0 {
                (divisor, rest) = (rest, divisor % rest);
            }
            Self { numerator: numerator / divisor, denominator: denominator / divisor }
        })
    }

    /// `1 - self`.
    pub(crate) fn complement(self) -> Self {
        Self { numerator: self.denominator - self.numerator, ..self }
    }
}

impl TryFrom<Unchecked> for Ratio {
    type Error = String;

    fn try_from(Unchecked { numerator, denominator }: Unchecked) -> Result<Self, String> {
        Self::new(numerator, denominator)
            .ok_or_else(|| format!("{numerator}/{denominator} is not a ratio from 0 to 1"))
    }
}

impl Ord for Ratio {
    fn cmp(&self, other: &Self) -> Ordering {
        let cross = |a: &Self, b: &Self| u128::from(a.numerator) * u128::from(b.denominator);
        cross(self, other).cmp(&cross(other, self))
    }
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Reads a percentage, such as `87.5` or `90%`.
impl FromStr for Ratio {
    type Err = RatioError;

    fn from_str(text: &str) -> Result<Self, RatioError> {
        let number = text.strip_suffix('%').unwrap_or(text);
        let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
        let digits = format!("{whole}{decimals}");
        let plain = digits.bytes().all(|b| b.is_ascii_digit()) && decimals.len() <= MAX_DECIMALS;
        let numerator = digits.parse().ok().filter(|_| plain);
        numerator
            .and_then(|numerator| Self::new(numerator, 100 * 10u64.pow(decimals.len() as u32)))
            .ok_or_else(|| RatioError(text.to_owned()))
    }
}

/// A percentage with its sign: exact if it can be, else to two decimals or the given precision.
/// It is rounded down, so that nothing less than all shows as 100%.
impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let exact = (100 * 10u64.pow(MAX_DECIMALS as u32)).is_multiple_of(self.denominator);
        let places =
            f.precision().unwrap_or(if exact { MAX_DECIMALS } else { 2 }).min(MAX_DECIMALS);
        let unit = 10u128.pow(places as u32);
        let scaled = u128::from(self.numerator) * 100 * unit / u128::from(self.denominator);
        let number = format!("{}.{:0places$}", scaled / unit, scaled % unit);
        write!(f, "{}%", number.trim_end_matches('0').trim_end_matches('.'))
    }
}
