//! The tests in quarantine, as filters for `mix test --exclude`.

use std::collections::BTreeSet;

use mutare_schema::Wildcard;

use super::suite::Test;

/// A filter can name a title or a module, but not both. No filter leaves out a trusted test.
pub(super) fn filters(tests: &[Test], quarantine: &BTreeSet<Wildcard>) -> BTreeSet<String> {
    let (distrusted, trusted): (Vec<_>, Vec<_>) =
        tests.iter().partition(|test| quarantine.iter().any(|it| it.names_test(&test.name)));
    let naming =
        |test: &Test| [format!("test:{}", test.title()), format!("module:{}", test.module)];
    let too_wide: BTreeSet<_> = trusted.into_iter().flat_map(naming).collect();
    let filter = |test: &Test| {
        let filter = naming(test).into_iter().find(|it| !too_wide.contains(it));
        if filter.is_none() {
            tracing::warn!(
                "`{}` is in quarantine, but `mix test` runs it, since a test of another module has \
                 the same name; rename one",
                test.name
            );
        }
        filter
    };
    distrusted.into_iter().filter_map(filter).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_filter_leaves_out_a_trusted_test() {
        let test = |(module, title): (&str, &str)| Test {
            app: "app".into(),
            file: "t.exs".into(),
            module: module.into(),
            name: format!("t.exs: {module} {title}"),
        };
        let tests = [("A", "own"), ("A", "same"), ("B", "same"), ("C", "same"), ("C", "other")];
        let quarantine = ["A own", "B same", "C same"].map(|it| Wildcard(it.into())).into();
        assert_eq!(
            Vec::from_iter(filters(&tests.map(test), &quarantine)),
            ["module:B", "test:own"]
        );
    }
}
