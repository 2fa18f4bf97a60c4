//! The shaders in `wgsl-fixtures/`, compiled by the command line with validation after each pass.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// `NAME.wgsl`, with `NAME.toml` if there is one.
pub struct Fixture {
    pub name: String,
    /// The words of its first line, `// expect: wgsl msl spirv reflection` or `// expect: error`.
    pub expects: Vec<String>,
}

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("wgsl-fixtures")
}

pub fn file_names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

pub fn all() -> Vec<Fixture> {
    let read = |file: &String| {
        let name = file.strip_suffix(".wgsl").filter(|name| !name.contains('.'))?;
        let source = fs::read_to_string(folder().join(file)).unwrap();
        let first_line = source.lines().next().and_then(|line| line.strip_prefix("// expect:"));
        let words = first_line.unwrap_or_else(|| panic!("{file} must start with `// expect:`"));
        Some(Fixture {
            name: name.to_owned(),
            expects: words.split_whitespace().map(str::to_owned).collect(),
        })
    };
    let fixtures: Vec<_> = file_names(&folder()).iter().filter_map(read).collect();
    assert!(!fixtures.is_empty());
    fixtures
}

impl Fixture {
    pub fn expects(&self, what: &str) -> bool {
        self.expects.iter().any(|each| each == what)
    }

    /// The files that `--emit` writes, by name, or the diagnostic.
    pub fn compile(&self, emit: &str) -> Result<BTreeMap<String, Vec<u8>>, String> {
        let out = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_naga-pipeline"));
        command.current_dir(folder()).arg(format!("{}.wgsl", self.name));
        command.args(["--check-passes", "--emit", emit, "--out-dir"]).arg(out.path());
        let pipeline = format!("{}.toml", self.name);
        if folder().join(&pipeline).exists() {
            command.args(["--pipeline", &pipeline]);
        }

        let done = command.output().unwrap();
        let said = String::from_utf8(done.stderr).unwrap();
        let read = |name: String| (name.clone(), fs::read(out.path().join(name)).unwrap());
        let files: BTreeMap<_, _> = file_names(out.path()).into_iter().map(read).collect();
        match done.status.code() {
            Some(0) => Ok(files),
            Some(1) if files.is_empty() => Err(said),
            _ => panic!(
                "{}: {}, with {} files written:\n{said}",
                self.name,
                done.status,
                files.len()
            ),
        }
    }
}
