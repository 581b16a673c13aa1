//! The name of a constant or of a macro. The two kinds do not clash.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Name {
    Constant(String),
    Macro(String),
}

impl Name {
    pub(crate) fn word(&self) -> &str {
        let (Self::Constant(word) | Self::Macro(word)) = self;
        word
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(word) => write!(formatter, "{word}"),
            Self::Macro(word) => write!(formatter, "{word}!"),
        }
    }
}
