//! The macros and attributes of which it is known what code they can make.
//!
//! Any other may name anything in the project, so its code changes with every declaration.

use syn::{Attribute, Meta};

use crate::syntax::attributes::arguments;
use crate::syntax::words;

/// Their code names nothing of the project that their input does not.
const MACROS: &str = "assert assert_eq assert_ne cfg cfg_select column compile_error concat dbg \
    debug_assert debug_assert_eq debug_assert_ne env eprint eprintln file format format_args include \
    include_bytes include_str line macro_rules matches module_path option_env panic print println \
    stringify thread_local todo try unimplemented unreachable vec write writeln addr_of addr_of_mut \
    offset_of pin ready assert_matches \
    anyhow bail ensure bitflags cfg_if lazy_static json debug error info log trace warn";

/// They do nothing with an item's docs, and give no name to anything new.
const BUILT_IN: &str = "allow automatically_derived cfg clippy cold coverage deny deprecated \
    diagnostic doc expect forbid ignore inline macro_export must_use mutants non_exhaustive repr rustfmt \
    should_panic target_feature test track_caller warn \
    Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd";

/// They give no name to anything new either, but may read docs and the paths in strings.
const READING: &str = "serde Deserialize Serialize thiserror Error error clap Args Parser Subcommand \
    ValueEnum command group value async_trait instrument tokio tracing";

/// They make an item act where nothing names it.
const LINKING: &str = "export_name global_allocator link link_section macro_use no_mangle \
    panic_handler path unsafe used";

/// The most that any attribute of an item does.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Attributes {
    #[default]
    BuiltIn,
    Reading,
    Linking,
    Unknown,
}

pub(super) fn is_a_known_macro(name: &str) -> bool {
    holds(MACROS, name)
}

pub(super) fn is_linking(word: &str) -> bool {
    holds("export_name link_section macro_export no_mangle", word)
}

impl Attributes {
    pub(super) fn of(attributes: &[Attribute]) -> Self {
        attributes.iter().map(|it| Self::of_one(&it.meta)).max().unwrap_or_default()
    }

    fn of_one(meta: &Meta) -> Self {
        let (derived, conditional) = (arguments(meta, "derive"), arguments(meta, "cfg_attr"));
        if let Some(most) = derived.iter().chain(conditional.iter().skip(1)).map(Self::of_one).max()
        {
            return most;
        }
        let name = meta.path().segments.first().map(|it| it.ident.to_string()).unwrap_or_default();
        let lists = [(BUILT_IN, Self::BuiltIn), (READING, Self::Reading), (LINKING, Self::Linking)];
        lists.into_iter().find(|(list, _)| holds(list, &name)).map_or(Self::Unknown, |it| it.1)
    }
}

fn holds(list: &str, name: &str) -> bool {
    words(list).any(|it| it == name)
}
