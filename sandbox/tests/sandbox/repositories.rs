use mutare_sandbox::Overlay;

use crate::project::{Project, shell};

const COMMIT: &str =
    "git add -A; git -c user.name=test -c user.email=test@example.invalid commit -qm a";

#[test]
fn a_tree_answers_git_as_the_project_does_and_keeps_what_git_writes() {
    for (case, setup) in [
        ("no commit yet", "git init -q".to_owned()),
        ("detached", format!("git init -q; {COMMIT}; git tag v1; git checkout -q --detach")),
        ("far above", format!("cd ../..; git init -q; {COMMIT}; git tag v1; git gc -q")),
        ("split index", format!("git init -q; {COMMIT}; git update-index --split-index")),
        (
            "linked work tree",
            format!(
                "cd ..; mv app main; cd main; git init -q; {COMMIT}; git worktree add -q ../app"
            ),
        ),
    ] {
        let project = Project::with(&["src/lib.rs"]);
        project.shell(&setup);
        let snapshot = project.snapshot().with_repository();
        assert_eq!(snapshot.files(), project.snapshot().files(), "{case}");
        let mirror = project.sandbox(&snapshot).mirror(&snapshot).unwrap();
        let tree = mirror.tree("build", Overlay::new()).unwrap();

        let answers = |name: &str| {
            let questions = "git describe --always --tags || true; git branch --show-current
                             git rev-parse --show-prefix; git ls-files; git tag";
            format!("({questions}) > {}/{name}", project.home)
        };
        shell(tree.root(), &answers("theirs"));
        shell(tree.root(), &format!("touch new; {COMMIT}; git tag extra"));
        project.shell(&answers("ours"));
        shell(&project.home, "diff ours theirs >&2");
    }
}
