//! Metal's rules for an entry point's signature, which C++ cannot see: it ignores the attributes.
//!
//! They are those of section 5 of the Metal Shading Language Specification.

use std::collections::BTreeSet;

use super::signature::{Item, Signature, Stage};

/// Where an item stands.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    VertexInput,
    VertexOutput,
    FragmentInput,
    FragmentOutput,
    KernelInput,
    KernelOutput,
}
use Place::*;

/// Each builtin's attribute, place, type and first language version on every platform.
const BUILTINS: &[(&str, Place, &str, (u8, u8))] = &[
    ("vertex_id", VertexInput, "uint", (1, 0)),
    ("instance_id", VertexInput, "uint", (1, 0)),
    ("base_vertex", VertexInput, "uint", (1, 1)),
    ("base_instance", VertexInput, "uint", (1, 1)),
    ("amplification_id", VertexInput, "uint", (2, 2)),
    ("position", VertexOutput, "float4", (1, 0)),
    ("point_size", VertexOutput, "float", (1, 0)),
    ("clip_distance", VertexOutput, "float", (1, 0)),
    ("render_target_array_index", VertexOutput, "uint", (2, 0)),
    ("viewport_array_index", VertexOutput, "uint", (2, 0)),
    ("render_target_array_index", FragmentInput, "uint", (2, 0)),
    ("viewport_array_index", FragmentInput, "uint", (2, 0)),
    ("position", FragmentInput, "float4", (1, 0)),
    ("front_facing", FragmentInput, "bool", (1, 0)),
    ("point_coord", FragmentInput, "float2", (1, 0)),
    ("sample_id", FragmentInput, "uint", (1, 0)),
    ("sample_mask", FragmentInput, "uint", (1, 0)),
    ("amplification_id", FragmentInput, "uint", (2, 2)),
    ("primitive_id", FragmentInput, "uint", (2, 2)),
    ("barycentric_coord", FragmentInput, "float3", (2, 2)),
    ("thread_index_in_simdgroup", FragmentInput, "uint", (2, 2)),
    ("threads_per_simdgroup", FragmentInput, "uint", (2, 2)),
    ("depth(any)", FragmentOutput, "float", (1, 0)),
    ("depth(greater)", FragmentOutput, "float", (1, 0)),
    ("depth(less)", FragmentOutput, "float", (1, 0)),
    ("sample_mask", FragmentOutput, "uint", (1, 0)),
    ("thread_position_in_grid", KernelInput, "uint3", (1, 0)),
    ("thread_position_in_threadgroup", KernelInput, "uint3", (1, 0)),
    ("thread_index_in_threadgroup", KernelInput, "uint", (1, 0)),
    ("threadgroup_position_in_grid", KernelInput, "uint3", (1, 0)),
    ("threadgroups_per_grid", KernelInput, "uint3", (1, 0)),
    ("dispatch_threads_per_threadgroup", KernelInput, "uint3", (2, 0)),
    ("thread_index_in_simdgroup", KernelInput, "uint", (2, 0)),
    ("threads_per_simdgroup", KernelInput, "uint", (2, 0)),
    ("simdgroup_index_in_threadgroup", KernelInput, "uint", (2, 0)),
    ("simdgroups_per_threadgroup", KernelInput, "uint", (2, 0)),
];

const INTERPOLATIONS: &[&str] = &[
    "flat",
    "center_perspective",
    "center_no_perspective",
    "centroid_perspective",
    "centroid_no_perspective",
    "sample_perspective",
    "sample_no_perspective",
];

const THREADGROUP_SLOTS: usize = 31;

fn require(holds: bool, fault: &str) -> Result<(), String> {
    holds.then_some(()).ok_or_else(|| fault.to_owned())
}

/// The first rule that `signature` breaks.
pub fn check(signature: &Signature) -> Result<(), String> {
    let (input, output) = match signature.stage {
        Stage::Vertex => (VertexInput, VertexOutput),
        Stage::Fragment => (FragmentInput, FragmentOutput),
        Stage::Kernel => (KernelInput, KernelOutput),
    };
    let (memory, parameters): (Vec<_>, Vec<_>) =
        signature.parameters.iter().partition(|item| item.is_threadgroup_memory());
    require(memory.is_empty() || input == KernelInput, "threadgroup memory is only for kernels")?;
    require(memory.len() <= THREADGROUP_SLOTS, "too many threadgroup parameters")?;

    let inputs = parameters.into_iter().chain(&signature.stage_in).collect();
    for (place, items) in [(input, inputs), (output, Vec::from_iter(&signature.outputs))] {
        let mut keys = BTreeSet::new();
        for item in items {
            require(
                keys_of(item).into_iter().all(|key| keys.insert(key)),
                "its attribute is used twice",
            )
            .and_then(|()| check_role(item, place, signature.version))
            .and_then(|()| check_qualifiers(item, place, signature.version))
            .map_err(|fault| format!("`{}`: {fault}", item.name))?;
        }
    }

    signature.argument_buffers.iter().try_for_each(|(_, members)| check_arguments(members))?;
    let mut indices = BTreeSet::new();
    for constant in &signature.function_constants {
        let is_new = constant.role().1.parse().is_ok_and(|index: u16| indices.insert(index));
        require(is_new, &format!("`{}`: its index is taken or out of range", constant.name))?;
    }

    let writes = |role| signature.outputs.iter().any(|item| item.role().0 == role);
    require(output != VertexOutput || writes("position"), "no output is the position")?;
    signature.attributes.iter().try_for_each(|attribute| match attribute.split('(').next() {
        Some("early_fragment_tests") if input == FragmentInput => {
            require(!writes("depth"), "early fragment tests forbid a depth output")
        }
        Some("max_total_threads_per_threadgroup") if input == KernelInput => Ok(()),
        _ => Err(format!("the function cannot have the attribute `{attribute}`")),
    })
}

/// An array of textures or samplers takes the slots from its own on.
fn keys_of(item: &Item) -> Vec<String> {
    match (item.role(), item.role().1.parse::<u32>()) {
        ((table @ ("texture" | "sampler"), _), Ok(first)) => {
            (first..first + item.elements().1).map(|slot| format!("{table}({slot})")).collect()
        }
        _ => vec![item.key()],
    }
}

fn is_texture(ty: &str) -> bool {
    ty.starts_with("texture") || ty.starts_with("depth")
}

/// Checks the members of an argument buffer.
fn check_arguments(members: &[Item]) -> Result<(), String> {
    let mut next_id = 0;
    members.iter().try_for_each(|member| {
        let (element, count) = member.elements();
        let is_pointer = element.ends_with('*')
            && (element.contains("device ") || element.starts_with("constant "));
        let is_resource = is_pointer || is_texture(element) || element == "sampler";
        let id = member.role().1.parse().ok().filter(|&id: &u32| id >= next_id);
        next_id = id.unwrap_or(0) + count;
        require(is_resource, "an argument buffer cannot hold its type")
            .and(require(id.is_some(), "its id is not above the ones before"))
            .map_err(|fault| format!("`{}`: {fault}", member.name))
    })
}

fn check_role(item: &Item, place: Place, version: (u8, u8)) -> Result<(), String> {
    let (role, argument) = item.role();
    let ty = item.plain_type();
    let is_input = matches!(place, VertexInput | FragmentInput | KernelInput);
    let scalar = ty.trim_end_matches(['2', '3', '4']);
    let is_numeric = ["float", "half", "int", "uint", "short", "ushort"].contains(&scalar);
    let slot_below = |count: u32| {
        require(
            argument.parse().is_ok_and(|slot: u32| slot + item.elements().1 <= count),
            "its slot is out of range",
        )
    };
    let typed = |is_right: bool| {
        let is_right = is_right && (item.length.is_none() || role == "clip_distance");
        require(is_right, "its type does not suit its attribute")
    };

    match (role, place) {
        ("", _) => Err("it has no attribute".into()),
        ("stage_in", VertexInput | FragmentInput) => Ok(()),
        ("buffer", _) if is_input => {
            let in_memory = ty.split(' ').any(|word| word == "device" || word == "constant");
            slot_below(31).and(typed(in_memory && ty.ends_with(['&', '*'])))
        }
        ("texture", _) if is_input => slot_below(128).and(typed(is_texture(item.elements().0))),
        ("sampler", _) if is_input => slot_below(16).and(typed(item.elements().0 == "sampler")),
        ("attribute", VertexInput) => slot_below(31).and(typed(is_numeric)),
        ("color", FragmentOutput) => slot_below(8).and(typed(is_numeric)),
        ("color", FragmentInput) => require(version >= (2, 3), "it needs a newer language version")
            .and(slot_below(8))
            .and(typed(is_numeric)),
        ("user", VertexOutput | FragmentInput) => {
            typed(is_numeric || ty.starts_with("vertex_value<"))?;
            let is_integer = is_numeric && !["float", "half"].contains(&scalar);
            require(!is_integer || item.has("flat"), "an integer must be flat")
        }
        _ => {
            let key = item.key();
            let builtin = BUILTINS.iter().find(|builtin| builtin.0 == key && builtin.1 == place);
            let &(_, _, builtin_type, since) =
                builtin.ok_or_else(|| format!("`{key}` is no attribute of a {place:?}"))?;
            require(version >= since, "it needs a newer language version")?;
            typed(ty == builtin_type)
        }
    }
}

/// Checks the attributes after the first.
fn check_qualifiers(item: &Item, place: Place, version: (u8, u8)) -> Result<(), String> {
    require(item.attributes.len() <= 2, "it has more than one qualifier")?;
    let Some(qualifier) = item.attributes.get(1) else { return Ok(()) };
    let is_allowed = match (item.role().0, qualifier.as_str()) {
        ("user", qualifier) => INTERPOLATIONS.contains(&qualifier),
        ("position", "invariant") => place == VertexOutput && version >= (2, 1),
        ("barycentric_coord", "center_no_perspective") => true,
        ("color", "index(0)" | "index(1)") => item.role().1 == "0",
        _ => false,
    };
    require(is_allowed, &format!("it cannot be `{qualifier}`"))
}

/// Checks that `vertex` writes each varying that `fragment` reads, with the same type.
pub fn check_link(vertex: &Signature, fragment: &Signature) -> Result<(), String> {
    fragment.stage_in.iter().filter(|input| input.role().0 == "user").try_for_each(|input| {
        let output = vertex.outputs.iter().find(|output| output.key() == input.key());
        let is_written = output.is_some_and(|output| output.plain_type() == input.plain_type());
        require(is_written, &format!("the vertex stage writes no {} {}", input.ty, input.key()))
    })
}
