//! Checks and runs MSL without Metal.
//!
//! Clang compiles the text as C++ against the stand-in library in `include/`. Only the declarations
//! of threadgroup variables and function constants are replaced, since C++ has nothing like them.
//! `runner.cpp` then calls the entry point, in a process of its own, with every buffer ending at a
//! guard page. Attributes and address spaces mean nothing to C++, and are checked in the text.

mod address_spaces;
mod caller;
mod clang;
mod job;
mod rules;
mod signature;

use std::fs::{self, File};

pub use job::{Fault, Finished, Lane, Resources, TexelAccess, TextureSize, Values};
pub use rules::{check as check_signature, check_link};
pub use signature::Signature;

/// The first reason found why Metal would refuse `msl`.
pub fn check(msl: &str) -> Result<(), String> {
    check_signature(&Signature::read(msl)?)?;
    address_spaces::check(msl)?;
    clang::type_check(msl)
}

/// An entry point, checked and compiled.
pub struct Program {
    pub signature: Signature,
    folder: tempfile::TempDir,
}

impl Program {
    #[track_caller]
    pub fn compile(msl: &str) -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let built = Signature::read(msl).and_then(|signature| {
            check_signature(&signature)?;
            address_spaces::check(msl)?;
            clang::build(folder.path(), msl, &caller::write(&signature))?;
            Ok(signature)
        });
        match built {
            Ok(signature) => Self { signature, folder },
            Err(why) => panic!("{msl}\n{why}"),
        }
    }

    /// Runs one group of lanes after another. A group is a threadgroup, a single vertex, or a quad
    /// of fragments in reading order.
    pub fn run(&self, resources: &Resources, groups: &[Vec<Values>]) -> Result<Finished, Fault> {
        let job = tempfile::NamedTempFile::new_in(self.folder.path()).unwrap();
        fs::write(&job, job::write(resources, groups).unwrap()).unwrap();
        let mut runner = clang::runner(self.folder.path());
        let output = runner.stdin(File::open(&job).unwrap()).output().unwrap();
        assert!(output.status.success(), "{}: {}", output.status, output.stderr.escape_ascii());
        job::read_answer(&String::from_utf8(output.stdout).unwrap())
    }
}
