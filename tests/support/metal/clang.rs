//! Calls clang: once to build the runner and precompile the stand-in library, then for each shader.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/metal");

const MSL_FLAGS: &[&str] = &[
    "-std=c++14",
    "-nostdinc",
    "-fPIC",
    "-fdeclspec",
    "-fsigned-char",
    "-fno-exceptions",
    "-fno-strict-aliasing",
    "-fwrapv",
    // Metal has no `double`, and rounds each `half` result.
    "-Xclang",
    "-cl-single-precision-constant",
    "-Xclang",
    "-ffloat16-excess-precision=none",
    "-ffp-contract=off",
    // A buffer that ends at its guard page starts at any multiple of 4: no aligned vector moves.
    "-mno-implicit-float",
    // An index past a fixed-size array traps. Arrays of one element stand for runtime-sized ones.
    "-fsanitize=array-bounds",
    "-fsanitize-trap=array-bounds",
    "-fstrict-flex-arrays=1",
    "-Wno-everything",
    "-Werror=c++11-narrowing",
    "-Werror=return-type",
];

/// What every shader shares.
struct Prebuilt {
    header: PathBuf,
    runner: PathBuf,
}

static PREBUILT: LazyLock<Prebuilt> = LazyLock::new(|| {
    let mut header = msl_compiler();
    header.args(["-fpch-instantiate-templates", "-xc++-header"]);
    header.arg(format!("{SOURCES}/include/metal_stdlib"));
    let mut runner = Command::new("clang++-19");
    runner.args(["-std=c++17", "-rdynamic", "-ldl"]).arg(format!("{SOURCES}/runner.cpp"));
    Prebuilt { header: prebuild(header, "metal_stdlib.pch"), runner: prebuild(runner, "runner") }
});

/// Builds under another name first, as a second test process may be using the file.
fn prebuild(mut command: Command, name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let unfinished = path.with_extension(std::process::id().to_string());
    finish(command.arg("-o").arg(&unfinished)).unwrap_or_else(|errors| panic!("{errors}"));
    fs::rename(unfinished, &path).unwrap();
    path
}

fn msl_compiler() -> Command {
    let mut command = Command::new("clang++-19");
    command.args(MSL_FLAGS).arg(format!("-I{SOURCES}/include"));
    command
}

fn finish(command: &mut Command) -> Result<(), String> {
    let output = command.output().expect("clang++-19 should be on PATH");
    output.status.success().then_some(()).ok_or(String::from_utf8_lossy(&output.stderr).into())
}

/// A command that compiles `msl`, followed by `epilogue`.
fn compile(folder: &Path, msl: &str, epilogue: &str) -> Command {
    // `[[color(0) index(1)]]` lacks the comma that C++ wants.
    let prologue = if msl.contains(") index(1)]]") { "#define index(i)" } else { "" };
    let main = format!("{prologue}\n#include \"shader.metal\"\n{epilogue}");
    fs::write(folder.join("shader.metal"), super::caller::adapt(msl)).unwrap();
    fs::write(folder.join("main.cpp"), main).unwrap();
    let mut command = msl_compiler();
    command.arg("-include-pch").arg(&PREBUILT.header).arg(folder.join("main.cpp"));
    command
}

/// Clang's errors for `msl`, if it has any.
pub fn type_check(msl: &str) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    finish(compile(folder.path(), msl, "").arg("-fsyntax-only"))
}

/// Builds `msl` and the `caller` of its entry point into a library in `folder`.
pub fn build(folder: &Path, msl: &str, caller: &str) -> Result<(), String> {
    let mut command = compile(folder, msl, caller);
    finish(command.args(["-shared", "-nostdlib", "-o"]).arg(folder.join("shader.so")))
}

/// A command that runs the library in `folder`.
pub fn runner(folder: &Path) -> Command {
    let mut command = Command::new(&PREBUILT.runner);
    command.arg(folder.join("shader.so"));
    command
}
