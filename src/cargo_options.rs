//! The options that mean what they do for Cargo.

use clap::Args;
use mutare_schema::BuildOptions;

#[derive(Args)]
#[command(next_help_heading = "As for Cargo")]
pub(crate) struct Cargo {
    /// Mutate this package, and test it and the members that depend on it
    #[arg(short, long, value_name = "NAME")]
    package: Vec<String>,
    /// Test this package beside the mutated ones, and no other dependents
    #[arg(long, value_name = "NAME")]
    test_package: Vec<String>,
    /// Mutate and test every package
    #[arg(long)]
    workspace: bool,
    /// Features to turn on
    #[arg(short = 'F', long)]
    features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    all_features: bool,
    /// Turn off the default features
    #[arg(long)]
    no_default_features: bool,
    /// Build with this profile [default: test]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// The same as --profile release
    #[arg(short, long, conflicts_with = "profile")]
    release: bool,
    /// Build for this target
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Run only the library's unit tests
    #[arg(long)]
    lib: bool,
    /// Run only this binary's unit tests
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    /// Run only the binaries' unit tests
    #[arg(long)]
    bins: bool,
    /// Run only this integration test
    #[arg(long, value_name = "NAME")]
    test: Vec<String>,
    /// Run the unit and integration tests, and no doctests
    #[arg(long)]
    tests: bool,
    /// Run only the examples' tests
    #[arg(long)]
    examples: bool,
    /// Run only the benchmarks, as tests
    #[arg(long)]
    benches: bool,
    /// Run only the doctests
    #[arg(long)]
    doc: bool,
    /// Run the tests of every target, and no doctests
    #[arg(long)]
    all_targets: bool,
    /// What chooses and starts the tests [default: cargo]
    #[arg(long, value_name = "TOOL", value_parser = ["cargo", "nextest"])]
    test_tool: Option<String>,
    /// Fail if Cargo.lock would change
    #[arg(long)]
    locked: bool,
    /// Fetch nothing
    #[arg(long)]
    offline: bool,
    /// The same as --locked --offline
    #[arg(long)]
    frozen: bool,
    /// Filters, --skip, --exact, --ignored, --include-ignored and --test-threads
    #[arg(last = true, value_name = "TEST_ARGUMENTS")]
    test_arguments: Vec<String>,
}

impl Cargo {
    /// `exclude` holds globs of files, which with `--workspace` may also be names of packages.
    pub(crate) fn options(&self, exclude: &[String]) -> BuildOptions {
        let profile = if self.release { Some("release".to_owned()) } else { self.profile.clone() };
        let lists = [
            ("package", self.package.clone()),
            ("test-package", self.test_package.clone()),
            (mutare_language::TEST_ARGUMENTS, self.test_arguments.clone()),
            ("features", self.features.clone()),
            ("profile", Vec::from_iter(profile)),
            ("target", Vec::from_iter(self.target.clone())),
            ("bin", self.bin.clone()),
            ("test", self.test.clone()),
            ("test-tool", Vec::from_iter(self.test_tool.clone())),
            ("exclude", if self.workspace { exclude.to_vec() } else { Vec::new() }),
        ];
        let switches = [
            ("workspace", self.workspace),
            ("all-features", self.all_features),
            ("no-default-features", self.no_default_features),
            ("lib", self.lib),
            ("bins", self.bins),
            ("tests", self.tests),
            ("examples", self.examples),
            ("benches", self.benches),
            ("doc", self.doc),
            ("all-targets", self.all_targets),
            ("locked", self.locked || self.frozen),
            ("offline", self.offline || self.frozen),
        ];
        let given = lists.into_iter().filter(|(_, values)| !values.is_empty());
        let on =
            switches.into_iter().filter(|(_, is_on)| *is_on).map(|(name, _)| (name, Vec::new()));
        given.chain(on).map(|(name, values)| (name.to_owned(), values)).collect()
    }
}
