//! The languages that have a grammar.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grammar {
    C,
    Go,
    Java,
    JavaScript,
    Python,
    Tsx,
    TypeScript,
}

impl Grammar {
    /// By an extension or an interpreter. A header may be C++, so it has none.
    pub(crate) fn of(kind: &str) -> Option<Self> {
        Some(match kind {
            "c" => Self::C,
            "go" => Self::Go,
            "java" => Self::Java,
            "js" | "mjs" | "cjs" | "jsx" | "node" => Self::JavaScript,
            "py" | "pyi" | "pyw" | "python" => Self::Python,
            "tsx" => Self::Tsx,
            "ts" | "mts" | "cts" => Self::TypeScript,
            _ => return None,
        })
    }

    pub(super) fn language(self) -> tree_sitter::Language {
        tree_sitter::Language::new(match self {
            Self::C => tree_sitter_c::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        })
    }

    /// Whether no test can run unless the types are right.
    pub(super) fn checks_types(self) -> bool {
        matches!(self, Self::C | Self::Go | Self::Java)
    }
}
