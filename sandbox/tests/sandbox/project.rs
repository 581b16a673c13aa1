//! A small project in a temporary folder.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::{Command, Output, Stdio};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_sandbox::{Mirror, Sandbox, SandboxLocation, Snapshot, SnapshotOptions};
use mutare_schema::RelPath;
use tempfile::TempDir;

pub(crate) struct Project {
    pub(crate) root: Utf8PathBuf,
    /// Two folders above the root.
    pub(crate) home: Utf8PathBuf,
    _folder: TempDir,
}

impl Project {
    /// Each file holds its own path.
    pub(crate) fn with(files: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Utf8PathBuf::try_from(folder.path().canonicalize().unwrap()).unwrap();
        let project = Self { root: home.join("work/app"), home, _folder: folder };
        fs::create_dir_all(&project.root).unwrap();
        files.iter().for_each(|file| project.write(file, file));
        project
    }

    pub(crate) fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub(crate) fn link(&self, path: &str, target: &str) {
        symlink(target, self.root.join(path)).unwrap();
    }

    pub(crate) fn shell(&self, script: &str) {
        shell(&self.root, script);
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        Snapshot::scan(&self.root, &SnapshotOptions::default()).unwrap()
    }

    pub(crate) fn sandbox(&self, snapshot: &Snapshot) -> Sandbox {
        Sandbox::open(&SandboxLocation::At(self.home.join("sandbox")), snapshot).unwrap()
    }

    pub(crate) fn mirror(&self) -> Mirror {
        let snapshot = self.snapshot();
        self.sandbox(&snapshot).mirror(&snapshot).unwrap()
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        // Read-only folders would outlast the temporary folder.
        output(Command::new("chmod").args(["-R", "u+rwX", self.home.as_str()]));
    }
}

pub(crate) fn output(command: &mut Command) -> Output {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    mutare_sandbox::spawn_untagged(command).unwrap().wait_with_output().unwrap()
}

pub(crate) fn shell(folder: &Utf8Path, script: &str) {
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(folder);
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    let output = output(&mut command);
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
}

/// This test program again, running only the ignored test `name`.
pub(crate) fn helper(name: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", name, "--ignored", "--nocapture"]);
    command
}

pub(crate) fn rel(path: &str) -> RelPath {
    RelPath::new(path).unwrap()
}

pub(crate) fn set_mode(path: &Utf8Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// Every path below `folder` with its mode and content, sorted.
pub(crate) fn listing(folder: &Utf8Path) -> Vec<String> {
    let mut lines = Vec::new();
    for entry in folder.read_dir_utf8().unwrap().map(Result::unwrap) {
        let (name, path, metadata) = (entry.file_name(), entry.path(), entry.metadata().unwrap());
        let mode = metadata.mode() & 0o777;
        if metadata.is_symlink() {
            lines.push(format!("{name} -> {}", path.read_link_utf8().unwrap()));
        } else if metadata.is_dir() {
            lines.push(format!("{name}/ {mode:o}"));
            lines.extend(listing(path).iter().map(|line| format!("{name}/{line}")));
        } else {
            lines.push(format!("{name} {mode:o} {}", fs::read_to_string(path).unwrap()));
        }
    }
    lines.sort();
    lines
}
