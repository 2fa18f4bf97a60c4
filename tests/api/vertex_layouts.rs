//! Layouts at the edges of what pulling takes. The usual mistakes are among the fixtures.

use naga_pipeline::{
    ErrorKind, VertexBuffer, limits,
    naga::{Module, ResourceBinding},
    passes::{
        parameters::Declared,
        vertex_pulling::{Bounds, Config, Report, pull_vertices},
    },
    wgpu_types::{VertexAttribute, VertexFormat},
};

use crate::modules::{parse, refuses, run, wgsl};

fn shader() -> Module {
    parse(
        "@vertex fn vs(@location(0) a: vec2f, @location(1) b: u32) -> @builtin(position) vec4f { return a.xyxy * f32(b); }",
    )
}

fn buffer(array_stride: u64, offsets: [u64; 2]) -> VertexBuffer {
    let attributes = (0..).zip([VertexFormat::Unorm8x2, VertexFormat::Uint16]).zip(offsets);
    let attributes = attributes.map(|((shader_location, format), offset)| VertexAttribute {
        format,
        offset,
        shader_location,
    });
    VertexBuffer { array_stride, attributes: attributes.collect(), ..VertexBuffer::default() }
}

fn pull(
    module: &mut Module,
    buffers: &[VertexBuffer],
    binding: u32,
    bounds: Bounds,
) -> naga_pipeline::Result<Report> {
    let first_binding = ResourceBinding { group: 1, binding };
    pull_vertices(module, &Config { buffers, first_binding, bounds, parameters: &Declared::new() })
}

#[test]
fn a_word_is_loaded_once_behind_one_check_or_none() {
    for (bounds, checks) in [(Bounds::Checked, 1), (Bounds::Unchecked, 0)] {
        let mut module = shader();
        let report = run(&mut module, |module| {
            pull(module, &[VertexBuffer::default(), buffer(8, [4, 6])], 5, bounds)
        })
        .unwrap();
        assert_eq!(
            report
                .buffers
                .iter()
                .map(|each| (each.index, each.binding.binding))
                .collect::<Vec<_>>(),
            [(1, 6)]
        );

        let text = wgsl(&module);
        assert_eq!(text.matches("words[").count(), 1, "{text}");
        assert_eq!(text.matches("arrayLength").count(), checks, "{text}");
        assert!(!text.contains("@location"), "{text}");
    }
}

#[test]
fn numbers_that_would_overflow_are_refused() {
    let refused = |buffers: &[VertexBuffer], binding, words| {
        refuses(&mut shader(), words, |module| pull(module, buffers, binding, Bounds::Checked))
            .kind()
    };
    assert_eq!(
        refused(&[buffer(8, [0, u64::MAX - 1])], 0, "past the stride of 8"),
        ErrorKind::VertexLayout
    );
    assert_eq!(refused(&[buffer(0, [0, 1 << 32])], 0, "past the limit"), ErrorKind::VertexLayout);
    assert_eq!(refused(&[buffer(1 << 40, [0, 2])], 0, "over the limit"), ErrorKind::Limit);
    assert_eq!(
        refused(&[VertexBuffer::default(), buffer(4, [0, 2])], u32::MAX, "overflows"),
        ErrorKind::Binding
    );

    let empty_slots = vec![VertexBuffer::default(); limits::MAX_VERTEX_BUFFERS + 1];
    assert_eq!(refused(&empty_slots, 0, "33 vertex buffers"), ErrorKind::Limit);
    let mut crowded = buffer(4, [0, 2]);
    crowded.attributes = vec![crowded.attributes[0]; limits::MAX_VERTEX_ATTRIBUTES + 1];
    assert_eq!(refused(&[crowded], 0, "129 vertex attributes"), ErrorKind::Limit);
}
