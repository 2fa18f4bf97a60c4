//! Compares what each shader in `wgsl-fixtures/` compiles to with the files beside it.
//!
//! `BLESS=1 cargo test --test fixtures` rewrites those files. Read the diff before committing it.

#[path = "support/fixtures.rs"]
mod fixtures;

use std::{collections::BTreeMap, fs};

use fixtures::Fixture;
use naga_pipeline::Shader;
use pretty_assertions::assert_eq;
use rspirv::binary::Disassemble;

/// The text of each file that the fixture should have beside it.
fn outputs(fixture: &Fixture) -> BTreeMap<String, String> {
    let name = &fixture.name;
    if fixture.expects("error") {
        let diagnostic = fixture.compile("msl").err().unwrap_or_else(|| panic!("{name} compiles"));
        return [(format!("{name}.error.txt"), diagnostic)].into();
    }

    let mut outputs = BTreeMap::new();
    for emit in ["wgsl", "msl", "spirv"].into_iter().filter(|emit| fixture.expects(emit)) {
        for (file, bytes) in fixture.compile(emit).unwrap_or_else(|said| panic!("{name}: {said}")) {
            let (file, text) = match file.rsplit_once('.').unwrap() {
                (_, "json") if emit == "msl" && fixture.expects("reflection") => {
                    (file, String::from_utf8(bytes).unwrap())
                }
                (_, "json") => continue,
                (stem, "spv") => (
                    format!("{stem}.spvasm"),
                    rspirv::dr::load_bytes(bytes).unwrap().disassemble() + "\n",
                ),
                _ => (file, String::from_utf8(bytes).unwrap()),
            };
            if emit == "wgsl" {
                Shader::from_named_wgsl(&file, &text).unwrap();
            }
            outputs.insert(format!("{name}.{file}"), text);
        }
    }
    assert!(!outputs.is_empty(), "{name} expects nothing");
    outputs
}

#[test]
fn outputs_match_their_expectations() {
    let folder = fixtures::folder();
    let actual: BTreeMap<_, _> = fixtures::all().iter().flat_map(outputs).collect();
    let expectations =
        || fixtures::file_names(&folder).into_iter().filter(|name| name.matches('.').count() > 1);

    if std::env::var_os("BLESS").is_some() {
        expectations().for_each(|name| fs::remove_file(folder.join(name)).unwrap());
        actual.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    }
    assert_eq!(expectations().collect::<Vec<_>>(), actual.keys().cloned().collect::<Vec<_>>());
    for (name, text) in actual {
        assert_eq!(fs::read_to_string(folder.join(&name)).unwrap(), text, "in {name}");
    }
}
