//! Every fixture's expected MSL type-checks, and has a sound signature.

use std::{fs, path::Path};

use crate::metal;

#[test]
fn every_fixtures_msl_passes_the_checks() {
    let mut folders = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("wgsl-fixtures")];
    let mut checked = 0;
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "metal") {
                let verdict = metal::check(&fs::read_to_string(&path).unwrap());
                verdict.unwrap_or_else(|why| panic!("{}: {why}", path.display()));
                checked += 1;
            }
        }
    }
    assert!(checked > 0, "there is no MSL among the fixtures");
}
