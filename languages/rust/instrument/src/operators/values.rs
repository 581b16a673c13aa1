//! Simple values of a type, judged by how the type is written.

use syn::{GenericArgument, PathArguments, PathSegment, Type, TypeParamBound};

pub(super) const SOME_TEXT: &str = "\"mutare\"";
const GUESS: &str = "Default::default()";
const MAX_VALUES: usize = 4;

/// Whether `value` rests on a type implementing `Default`.
pub(super) fn is_guess(value: &str) -> bool {
    value.contains(GUESS)
}

pub(super) fn of(written: &Type) -> Vec<String> {
    let mut values = match written {
        Type::Paren(inner) => of(&inner.elem),
        Type::Path(named) => named.path.segments.last().map(of_named).unwrap_or_default(),
        Type::Tuple(tuple) => of_tuple(&tuple.elems.iter().map(of).collect::<Vec<_>>()),
        Type::Reference(reference) => match &*reference.elem {
            Type::Path(named) if named.path.is_ident("str") && reference.mutability.is_none() => {
                list(&["\"\"", SOME_TEXT])
            }
            Type::Slice(_) if reference.mutability.is_some() => list(&["&mut []"]),
            Type::Slice(_) => list(&["&[]"]),
            _ => Vec::new(),
        },
        _ if is_an_opaque_iterator(written) => list(&["core::iter::empty()"]),
        Type::Array(_) => list(&[GUESS]),
        _ => Vec::new(),
    };
    values.truncate(MAX_VALUES);
    values
}

fn of_named(segment: &PathSegment) -> Vec<String> {
    let inner = first_argument(segment).map(of);
    let inside = |opening: &str, closing: &str| -> Vec<String> {
        inner.iter().flatten().map(|value| format!("{opening}{value}{closing}")).collect()
    };
    match segment.ident.to_string().as_str() {
        "bool" => list(&["true", "false"]),
        "u8" | "u16" | "u32" | "u64" | "u128" | "usize" => list(&["0", "1"]),
        "i8" | "i16" | "i32" | "i64" | "i128" | "isize" => list(&["0", "1", "-1"]),
        "f32" | "f64" => list(&["0.0", "1.0", "-1.0"]),
        "char" => list(&["'\\0'", "'x'"]),
        "String" => vec!["String::new()".into(), format!("{SOME_TEXT}.into()")],
        "Cow" if matches!(first_argument(segment), Some(Type::Path(to)) if to.path.is_ident("str")) =>
        {
            vec!["\"\".into()".into(), format!("{SOME_TEXT}.into()")]
        }
        "Ordering" => {
            ["Less", "Equal", "Greater"].map(|name| format!("core::cmp::Ordering::{name}")).into()
        }
        "Option" => [list(&["None"]), inside("Some(", ")")].concat(),
        name @ ("Vec" | "VecDeque") => {
            [vec![format!("{name}::new()")], inside("[", "].into()")].concat()
        }
        name @ ("Box" | "Rc" | "Arc") => inside(&format!("{name}::new("), ")"),
        name if name.ends_with("Result") && inner.is_some() => inside("Ok(", ")"),
        "Result" => list(&["Ok(())"]),
        _ => list(&[GUESS]),
    }
}

/// The first value of each element, and then each element's second in turn.
fn of_tuple(elements: &[Vec<String>]) -> Vec<String> {
    let with_second_at = |varied: Option<usize>| {
        let choose = |(index, values): (usize, &Vec<String>)| {
            values.get(usize::from(varied == Some(index))).cloned()
        };
        let chosen: Vec<String> = elements.iter().enumerate().map(choose).collect::<Option<_>>()?;
        Some(format!("({}{})", chosen.join(", "), if chosen.len() == 1 { "," } else { "" }))
    };
    std::iter::once(None).chain((0..elements.len()).map(Some)).filter_map(with_second_at).collect()
}

fn first_argument(segment: &PathSegment) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    arguments.args.iter().find_map(|argument| match argument {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    })
}

pub(crate) fn is_an_opaque_iterator(written: &Type) -> bool {
    matches!(written, Type::ImplTrait(opaque) if opaque.bounds.iter().any(is_iterator))
}

fn is_iterator(bound: &TypeParamBound) -> bool {
    let TypeParamBound::Trait(bound) = bound else { return false };
    bound.path.segments.last().is_some_and(|last| {
        let name = last.ident.to_string();
        name.ends_with("Iterator") && name != "IntoIterator"
    })
}

fn list(values: &[&str]) -> Vec<String> {
    values.iter().map(ToString::to_string).collect()
}
