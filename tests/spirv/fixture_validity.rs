//! Every fixture that compiles gives valid SPIR-V, whatever outputs it keeps beside it.

use crate::{fixtures, spirv};

#[test]
fn every_fixture_is_valid_spirv() {
    for fixture in fixtures::all().into_iter().filter(|fixture| !fixture.expects("error")) {
        let files =
            fixture.compile("spirv").unwrap_or_else(|said| panic!("{}: {said}", fixture.name));
        assert!(files.len() > 1, "{} has no stage", fixture.name);
        for (file, bytes) in files.iter().filter(|(file, _)| file.ends_with(".spv")) {
            let words: Vec<u32> = bytes.chunks(4).map(bytemuck::pod_read_unaligned).collect();
            assert_eq!(spirv::complaint(&words), None, "in {file} of {}", fixture.name);
        }
    }
}
