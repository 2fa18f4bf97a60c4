//! An `@align` counts for the struct around it too, wherever that is nested.

use naga_pipeline::{
    ErrorKind, Shader, SingleStage,
    naga::{self, Module, TypeInner},
};

/// The offsets of the members of the struct `name`, and then its size.
fn layout(module: &Module, name: &str) -> Vec<u32> {
    let (_, ty) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
    let TypeInner::Struct { members, span } = &ty.inner else { panic!("`{name}` is no struct") };
    members.iter().map(|member| member.offset).chain([*span]).collect()
}

const NESTED: &str = "
    const LINE = 8i;
    alias u32 = i32;
    fn probe69() {}
    struct Inner { @align(max(LINE, 1) * 2,) x: f32 } // struct Fake { @align(64) y: f32 }
    alias Same = Inner;
    struct Middle { a: f32, inner: Same, @size(/* ) */ 20) b: array<f32, 2>, c: vec2f }
    struct Outer { a: f32, many: array<Middle, 2>, @align(32) b: Inner, rest: array<Middle> }
    @group(0) @binding(0) var<storage, read_write> outer: Outer;
    @compute @workgroup_size(1) fn main() { outer.rest[1].c = outer.many[1].c; } // the end";

#[test]
fn nested_structs_lie_where_wgsl_says() {
    let stock = naga::front::wgsl::parse_str(NESTED).unwrap();
    assert_eq!(layout(&stock, "Middle"), [0, 4, 20, 40, 48], "stock naga no longer needs the fix");

    let shader = Shader::from_wgsl(NESTED).unwrap();
    assert_eq!(layout(shader.module(), "Inner"), [0, 16]);
    assert_eq!(layout(shader.module(), "Middle"), [0, 16, 32, 56, 64]);
    assert_eq!(layout(shader.module(), "Outer"), [0, 16, 160, 176, 256]);
    assert_eq!(shader.entries().len(), 1);
}

#[test]
fn a_uniform_that_relies_on_it_is_accepted() {
    let shader = Shader::from_wgsl(
        "struct Light { @align(16) power: f32 }
         struct Scene { time: f32, light: Light }
         @group(0) @binding(0) var<uniform> scene: Scene;
         @fragment fn main() -> @location(0) f32 { return scene.light.power; }",
    )
    .unwrap();
    let compiled = SingleStage::new(shader.entry("main").unwrap()).to_wgsl().unwrap();
    assert_eq!(compiled.reflection.stages[0].resources[0].min_size, Some(32));
}

#[test]
fn attributes_and_sizes_that_no_longer_fit_are_refused() {
    let inner = "struct Inner { @align(16) x: f32 } struct Middle { a: f32, inner: Inner }";
    for (outer, kind, message) in [
        ("@align(8) m: Middle", ErrorKind::InvalidShader, "`@align(8)` is below the 16"),
        ("@size(20) m: Middle", ErrorKind::InvalidShader, "`@size(20)` is below the 32"),
        ("m: array<Middle, 100000000>", ErrorKind::Limit, "bytes"),
    ] {
        let error = Shader::from_wgsl(&format!("{inner} struct Outer {{ {outer} }}")).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(message), "{error}");
    }
}
