//! Which types get a layout, and which a `Block`.

use std::collections::HashSet;

use rspirv::{
    dr::{self, Operand},
    spirv::{Op, StorageClass},
};

use crate::{
    modules::parse,
    output_support::{assert_faulty, ours, stock, version},
};

/// Whether an offset or a stride is anywhere in the type of a variable of that class. Older
/// validators do not look for that.
fn has_layout(words: &[u32], class: StorageClass) -> bool {
    let module = dr::load_words(words).unwrap();
    let decorated = module.annotations.iter().filter(|each| {
        let text = format!("{:?}", each.operands);
        text.contains("Offset") || text.contains("Stride")
    });
    let mut laid_out: HashSet<_> = decorated.map(|each| each.operands[0].unwrap_id_ref()).collect();
    for ty in module.types_global_values.iter().filter(|each| each.result_type.is_none()) {
        if ty.operands.iter().filter_map(Operand::id_ref_any).any(|id| laid_out.contains(&id)) {
            laid_out.extend(ty.result_id);
        }
    }
    module.all_inst_iter().any(|each| {
        each.class.opcode == Op::Variable
            && each.operands[0] == Operand::StorageClass(class)
            && laid_out.contains(&each.result_type.unwrap())
    })
}

const ONE_TYPE_EVERYWHERE: &str = "
    struct Cell { matrix: mat2x2f, samples: array<vec4f, 20> }
    @group(0) @binding(0) var<uniform> first: Cell;
    @group(0) @binding(1) var<storage, read_write> cells: array<Cell>;
    var<workgroup> tile: array<Cell, 2>;
    var<private> own: Cell;
    @compute @workgroup_size(2) fn cs(@builtin(local_invocation_index) i: u32) {
        tile[i] = first;
        own = workgroupUniformLoad(&tile[1]);
        var samples = cells[i].samples;
        own.samples = samples;
        cells[i] = own;
    }";

#[test]
fn stock_naga_lays_out_every_variable() {
    let words = stock(&parse(ONE_TYPE_EVERYWHERE));
    for class in [StorageClass::Workgroup, StorageClass::Private, StorageClass::Function] {
        assert!(has_layout(&words, class), "naga has fixed this: delete the workaround");
    }
}

#[test]
fn only_buffers_keep_a_layout_where_vulkan_forbids_others() {
    for minor in 0..=6 {
        let words = ours(&parse(ONE_TYPE_EVERYWHERE), &version(minor)).stage.code;
        assert!(has_layout(&words, StorageClass::Uniform));
        assert!(has_layout(&words, StorageClass::StorageBuffer));
        assert!(!has_layout(&words, StorageClass::Workgroup));
        if minor >= 5 {
            assert!(!has_layout(&words, StorageClass::Private));
            assert!(!has_layout(&words, StorageClass::Function));
        }
    }
}

#[test]
fn each_binding_array_of_buffers_has_a_block_of_its_own() {
    for (declarations, fault) in [
        ("var<uniform> a: binding_array<S, 2>; @group(0) @binding(1) var<uniform> b: S", "Block"),
        ("var<storage> a: binding_array<S, 2>; @group(0) @binding(1) var<storage> b: S", "Block"),
    ] {
        let module = parse(&format!(
            "enable wgpu_binding_array;
             struct S {{ color: vec4f }}
             @group(0) @binding(0) {declarations};
             @fragment fn fs() -> @location(0) vec4f {{ let s = a[1]; return s.color + b.color; }}"
        ));
        assert_faulty(&stock(&module), fault);
        ours(&module, &version(3));
        ours(&module, &version(5));
    }
}

#[test]
fn an_alias_of_an_array_is_that_array() {
    let module = parse(
        "alias Row = array<i32, 4>;
         struct Table { row: array<i32, 4> }
         @compute @workgroup_size(1) fn cs() { var table: Table; let row = Row(); table.row = row; }",
    );
    assert_faulty(&stock(&module), "OpStore");
    ours(&module, &version(3));
}
