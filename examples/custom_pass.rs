//! A pass of your own: records each colour that is drawn to one pixel, for debugging overdraw.
//!
//! ```sh
//! cargo run --example custom_pass
//! ```

use naga_pipeline::{
    RenderPipeline, Result, Shader, Stage,
    ir::types,
    naga::{AtomicFunction, BuiltIn, Scalar, ShaderStage, StorageAccess, TypeInner},
    stage::Port,
};

/// Appends the fragment's colour to the buffer `colors`, if it is at the pixel (`x`, `y`).
pub fn pixel_history(stage: &mut Stage) -> Result<()> {
    let output = stage.interface().output(Port::location(0));
    let (ShaderStage::Fragment, Some(output)) = (stage.kind(), output) else { return Ok(()) };
    let color = types::numeric(output.ty.scalar, output.ty.size);
    let (access, counter) = (StorageAccess::STORE, TypeInner::Atomic(Scalar::U32));
    let count = stage.add_buffer("count", access, |module| types::intern(module, counter));
    let colors = stage.add_buffer("colors", access, |module| types::array_of(module, color));
    let watched = ["x", "y"].map(|name| stage.add_parameter(name));

    stage.edit(|b, wrapper| {
        let pixel = b.to_u32(wrapper.builtin(b, BuiltIn::Position { invariant: false }));
        let [x, y] = watched.map(|parameter| parameter.load(b, Scalar::U32));
        let Some(color) = wrapper.run_shader(b).get(Port::location(0)) else { return };
        b.if_then(b.both(b.equal(b.field(pixel, 0), x), b.equal(b.field(pixel, 1), y)), || {
            // The pipeline adds the bounds check.
            let index = b.atomic(b.global(count), AtomicFunction::Add, 1_u32);
            b.store(b.element(b.global(colors), index), color);
        });
    });
    Ok(())
}

fn main() -> Result<()> {
    let shader = Shader::from_wgsl(
        "@vertex fn vs(@location(0) at: vec4f) -> @builtin(position) vec4f { return at; }
         @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f { return fract(at); }",
    )?;
    let wgsl = RenderPipeline::new(shader.entry("vs")?)
        .fragment(shader.entry("fs")?)
        .pass("pixel_history", pixel_history)
        .to_wgsl()?;

    wgsl.fragment.iter().for_each(|stage| println!("{}", stage.code));
    // What the host binds. `Values::pass("x", ..)` gives a parameter its value.
    for resource in wgsl.reflection.stages.iter().flat_map(|stage| &stage.resources) {
        let (name, role) = (resource.name.as_deref().unwrap_or_default(), resource.role);
        println!("// {name} ({role:?}): group {}, binding {}", resource.group, resource.binding);
    }
    Ok(())
}
