//! A thread keeps naga's MSL writer from one shader to the next. Nothing else may carry over.

use naga_pipeline::{MslTarget, Shader, SingleStage};

const SOURCES: [&str; 3] = [
    include_str!("../../examples/shaders/mesh.wgsl"),
    include_str!("../../benches/shaders/blur.wgsl"),
    include_str!("../../benches/shaders/culling.wgsl"),
];

#[test]
fn the_code_does_not_depend_on_what_was_written_before() {
    let shaders = SOURCES.map(|source| Shader::from_wgsl(source).unwrap());
    let entries: Vec<_> = shaders.iter().flat_map(Shader::entries).collect();
    let msl = |entry| SingleStage::new(entry).to_msl(&MslTarget::default()).unwrap().stage.code;
    for &entry in &entries {
        let fresh = std::thread::scope(|scope| scope.spawn(|| msl(entry)).join().unwrap());
        for &before in &entries {
            msl(before);
            assert_eq!(msl(entry), fresh, "`{}` after `{}`", entry.name(), before.name());
        }
    }
}
