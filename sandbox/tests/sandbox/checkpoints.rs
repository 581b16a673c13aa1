use std::time::SystemTime;

use mutare_sandbox::{Checkpoints, Overlay};

use crate::project::{Project, listing, shell};

/// Any of these may fail, for what the earlier ones did.
const CHANGES: &[&str] = &[
    "echo more >>$P",
    "rm -rf $P",
    "mkdir -p $P/$Q",
    "mv $P $Q",
    "mv $P ../../moved$$; mv ../../moved$$ $Q",
    "chmod 750 $P",
    "ln -sn $Q $P",
    "ln $P ../../hard$$ && echo unseen >>../../hard$$; rm ../../hard$$",
    "cp -r $P $Q",
    "echo new >$P.new; mv $P.new $P",
];
const PATHS: &[&str] = &["a", "b", "c", "a/a", "a/b", "b/a", "a/b/c"];

#[test]
fn a_return_gives_what_the_checkpoint_held_whatever_happened_since() {
    let project = Project::with(&["a/a", "a/b/c", "b"]);
    let mirror = project.mirror();
    let tree = mirror.tree("job", Overlay::new()).unwrap();
    let (root, stash) = (tree.root(), project.home.join("stash"));
    let mut checkpoints = Checkpoints::start(&mirror, root, stash, |_| SystemTime::now()).unwrap();
    let mut kept = vec![(checkpoints.checkpoint().unwrap(), listing(root))];
    let (mut random, mut history) = (fastrand::Rng::with_seed(1), Vec::new());
    for _ in 0..300 {
        for _ in 0..random.usize(..4) {
            let [one, other] = [(); 2].map(|()| random.choice(PATHS).unwrap());
            let change = random.choice(CHANGES).unwrap().replace("$P", one).replace("$Q", other);
            shell(root, &format!("({change}) || true"));
            history.push(change);
        }
        if random.bool() {
            kept.push((checkpoints.checkpoint().unwrap(), listing(root)));
        } else {
            let (checkpoint, held) = random.choice(&kept).unwrap();
            checkpoints.return_to(checkpoint).unwrap();
            assert_eq!(listing(root), *held, "after {history:#?}");
        }
    }
}
