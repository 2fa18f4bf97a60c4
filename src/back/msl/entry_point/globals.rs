//! The global variables that the body takes: resources, workgroup memory and private variables.

use std::fmt::{self, Write};

use naga::{AddressSpace, FastHashMap, GlobalVariable, ResourceBinding};

use super::{
    Parts, Source,
    attributes::Numeric,
    declarations::{self, ARRAY_ELEMENT, Declaration},
};
use crate::{
    ArgumentBuffers,
    back::msl::framebuffer_fetch,
    reflection::{ArgumentBuffer, ArgumentKind, Resource, ResourceKind, Slot},
};

const TEXTURE: &str = "metal::texture2d<float, metal::access::sample>";

/// What the entry point puts in a private variable.
#[derive(Clone, Copy)]
pub(in crate::back::msl) enum Initializer {
    /// The function constant with this id, or zero if the host has not set it.
    FunctionConstant(u16),
    /// Whether the host has set that function constant.
    IsDefined(u16),
    /// The color attachment of this index, or for an array, `count` of them from it on.
    Color { first: u32, count: Option<u32> },
}

/// The members of argument buffers that the stage uses, each with the type of one resource.
type Members<'a> = FastHashMap<ResourceBinding, (String, &'a str)>;

/// Declares the variables that are the body's `parameters`, and passes them.
pub(super) fn declare<'a>(
    parts: &mut Parts<'a>,
    source: &Source<'_>,
    parameters: &[Declaration<'a>],
) -> fmt::Result {
    let Source { module, info, stage, .. } = source;
    let uses = info.get_entry_point(0);
    let used = || module.global_variables.iter().filter(|&(global, _)| !uses[global].is_empty());
    if used().count() != parameters.len() {
        return Err(fmt::Error);
    }
    let argument_buffers = stage.metal.as_ref().map_or(&[][..], |metal| &metal.argument_buffers);
    let initializers: FastHashMap<_, _> = source.initializers.iter().copied().collect();
    let mut members = Members::default();

    for ((global, variable), &declared) in used().zip(parameters) {
        let Declaration { ty, name } = declared;
        match variable.space {
            AddressSpace::Private => {
                private(parts, source, variable, declared, initializers.get(&global))?;
            }
            AddressSpace::WorkGroup => {
                parts.statement(format_args!("{} {name}", ty.trim_end_matches('&')))?;
            }
            AddressSpace::Immediate => {
                let slot = stage.immediates.and_then(|each| each.slot).ok_or(fmt::Error)?;
                parts.parameter(format_args!("{ty} {name} [[buffer({slot})]]"))?;
            }
            _ => {
                let at = variable.binding.ok_or(fmt::Error)?;
                let index = stage.resources.binary_search_by_key(&at, Resource::resource_binding);
                let resource = &stage.resources[index.map_err(|_| fmt::Error)?];
                match (resource.slot, argument_buffers.first()) {
                    (Slot::Argument { .. }, Some(buffer)) => {
                        let ty = pass_member(parts, resource, declared, buffer.address_space)?;
                        members.insert(at, (ty, name));
                    }
                    _ => pass_slot(parts, resource, declared)?,
                }
                continue;
            }
        }
        parts.argument(name)?;
    }
    argument_buffers.iter().try_for_each(|buffer| argument_buffer(parts, source, buffer, &members))
}

fn private(
    parts: &mut Parts<'_>,
    source: &Source<'_>,
    variable: &GlobalVariable,
    declared: Declaration<'_>,
    initializer: Option<&Initializer>,
) -> fmt::Result {
    let (ty, name) = (declared.referent().ok_or(fmt::Error)?, declared.name);
    let value = match initializer.copied() {
        None => return parts.statement(format_args!("{ty} {name} = {{}}")),
        Some(Initializer::FunctionConstant(id)) => {
            let ty = Numeric::of(source.module, variable.ty)?;
            writeln!(
                parts.declarations,
                "constant {ty} constant{id} [[function_constant({id})]];"
            )?;
            format!("is_function_constant_defined(constant{id}) ? constant{id} : {ty}()")
        }
        Some(Initializer::IsDefined(id)) => format!("is_function_constant_defined(constant{id})"),
        Some(Initializer::Color { first, count }) => {
            let texel = Numeric::of(source.module, variable.ty)?;
            let mut colors = Vec::new();
            for index in first..first + count.unwrap_or(1) {
                let input = framebuffer_fetch::output_type(source.module, source.function, index)
                    .map_or(texel, |(size, scalar)| Numeric(size, scalar));
                // Two subpass inputs may read one attachment.
                if !parts.parameters.contains(&format!(" [[color({index})]]")) {
                    parts.parameter(format_args!("{input} color{index} [[color({index})]]"))?;
                }
                colors.push(to_texel(&format!("color{index}"), input, texel));
            }
            if count.is_some() {
                format!("{{{{ {} }}}}", colors.join(", "))
            } else {
                colors.concat()
            }
        }
    };
    parts.statement(format_args!("{ty} {name} = {value}"))
}

/// Converts a `color`, and pads it from (0, 0, 0, 1). An attachment has no more channels than the
/// output that is written to it.
fn to_texel(color: &str, from: Numeric, texel: Numeric) -> String {
    if from == texel {
        return color.to_owned();
    }
    let (converted, scalar) = (Numeric(from.0, texel.1), Numeric(None, texel.1));
    let missing = [0, 0, 0, 1].into_iter().skip(from.0.map_or(1, |size| size as usize));
    let padding: String = missing.map(|value| format!(", {scalar}({value})")).collect();
    format!("{texel}({converted}({color}){padding})")
}

/// Passes a resource that is a parameter of the entry point.
fn pass_slot<'a>(
    parts: &mut Parts<'a>,
    resource: &Resource,
    declared: Declaration<'a>,
) -> fmt::Result {
    let Declaration { ty, name } = declared;
    let (table, slot) = match resource.slot {
        Slot::Buffer(slot) => ("buffer", slot),
        Slot::Texture(slot) => ("texture", slot),
        Slot::Sampler(slot) => ("sampler", slot),
        Slot::ExternalTexture { planes, parameters } => {
            return pass_external_texture(parts, declared, planes, parameters);
        }
        Slot::Descriptor { .. } | Slot::Argument { .. } => return Err(fmt::Error),
    };
    match (resource.count, resource.slot) {
        (None, _) => parts.parameter(format_args!("{ty} {name} [[{table}({slot})]]"))?,
        (Some(_), Slot::Buffer(_)) if resource.kind == ResourceKind::UniformBuffer => {
            let ty = array_type(parts, declared, "constant", &element_type(resource, declared)?);
            parts.parameter(format_args!("{ty} {name} [[buffer({slot})]]"))?;
        }
        (Some(_), Slot::Buffer(_)) => {
            parts.parameter(format_args!("{ty} {name} [[buffer({slot})]]"))?
        }
        (Some(count), _) => {
            let (element, slots) =
                (element_type(resource, declared)?, format!("{name}_slot{slot}"));
            array_type(parts, declared, "const thread", &element);
            parts.parameter(format_args!(
                "metal::array<{element}, {count}> {slots} [[{table}({slot})]]"
            ))?;
            let elements: Vec<_> = (0..count).map(|at| format!("{{{slots}[{at}]}}")).collect();
            let elements = elements.join(", ");
            parts.statement(format_args!(
                "const {ARRAY_ELEMENT}<{element}> {name}[{count}] = {{ {elements} }}"
            ))?;
        }
    }
    parts.argument(name)
}

fn pass_external_texture(
    parts: &mut Parts<'_>,
    Declaration { ty, name }: Declaration<'_>,
    planes: [u8; 3],
    buffer: u8,
) -> fmt::Result {
    for slot in planes {
        parts.parameter(format_args!("{TEXTURE} plane{slot} [[texture({slot})]]"))?;
    }
    let conversion = declarations::members(parts.code, ty).last().ok_or(fmt::Error)?.ty;
    parts.parameter(format_args!(
        "constant {conversion}& conversion{buffer} [[buffer({buffer})]]"
    ))?;
    let [a, b, c] = planes;
    parts.statement(format_args!(
        "const {ty} {name} = {{ plane{a}, plane{b}, plane{c}, conversion{buffer} }}"
    ))?;
    parts.argument(name)
}

/// Passes a resource that is in an argument buffer, and gives its type there.
fn pass_member<'a>(
    parts: &mut Parts<'a>,
    resource: &Resource,
    declared: Declaration<'a>,
    space: ArgumentBuffers,
) -> Result<String, fmt::Error> {
    let (group, name) = (resource.group, declared.name);
    let (dereference, ty) = match declared.ty.strip_suffix('&') {
        Some(buffer) => ("*", format!("{buffer}*")),
        None if resource.count.is_none() => ("", declared.ty.to_owned()),
        None => {
            let element = element_type(resource, declared)?;
            array_type(parts, declared, address_space(space), &element);
            ("", format!("{ARRAY_ELEMENT}<{element}>"))
        }
    };
    parts.argument(format_args!("{dereference}group{group}.{name}"))?;
    Ok(ty)
}

/// The type of one resource of a binding array. naga takes all buffers there for storage buffers.
fn element_type(resource: &Resource, array: Declaration<'_>) -> Result<String, fmt::Error> {
    let element = array.array_element().ok_or(fmt::Error)?;
    Ok(match element.strip_prefix("device ") {
        Some(pointer) if resource.kind == ResourceKind::UniformBuffer => {
            format!("constant {pointer}")
        }
        _ => element.to_owned(),
    })
}

/// Has every function take `array` as a pointer into `space`, and gives that type.
fn array_type<'a>(
    parts: &mut Parts<'a>,
    array: Declaration<'a>,
    space: &str,
    element: &str,
) -> String {
    let ty = format!("{space} {ARRAY_ELEMENT}<{element}>*");
    if ty != array.ty {
        parts.array_types.push((array.name, ty.clone()));
    }
    ty
}

fn address_space(space: ArgumentBuffers) -> &'static str {
    match space {
        ArgumentBuffers::Constant => "constant",
        ArgumentBuffers::Device => "const device",
    }
}

/// Metal packs the members whatever their ids. So that each keeps its offset, there are
/// placeholders for those that the stage does not use, and for the ids between them.
fn argument_buffer(
    parts: &mut Parts<'_>,
    source: &Source<'_>,
    buffer: &ArgumentBuffer,
    used: &Members<'_>,
) -> fmt::Result {
    let ArgumentBuffer { group, slot, .. } = *buffer;
    let ty = format!("{}Group{group}", source.stage.entry_point);
    let text = &mut parts.declarations;
    writeln!(text, "struct {ty} {{")?;
    let mut next_id = 0;
    for member in &buffer.members {
        let (id, count) = (member.id, member.count.map(|count| count.max(1)));
        if next_id < id {
            placeholder(text, ArgumentKind::Buffer, next_id, id - next_id)?;
        }
        match (used.get(&ResourceBinding { group, binding: member.binding }), count) {
            (Some((ty, name)), None) => writeln!(text, "    {ty} {name} [[id({id})]];")?,
            (Some((ty, name)), Some(count)) => {
                writeln!(text, "    {ty} {name} [[id({id})]] [{count}];")?
            }
            (None, _) => placeholder(text, member.kind, id, count.unwrap_or(1))?,
        }
        next_id = id + count.unwrap_or(1);
    }
    text.push_str("};\n");
    let space = address_space(buffer.address_space);
    parts.parameter(format_args!("{space} {ty}& group{group} [[buffer({slot})]]"))
}

fn placeholder(text: &mut String, kind: ArgumentKind, id: u32, count: u32) -> fmt::Result {
    let ty = match kind {
        ArgumentKind::Buffer => "constant void*",
        ArgumentKind::Texture => TEXTURE,
        ArgumentKind::Sampler => "metal::sampler",
        ArgumentKind::AccelerationStructure => "metal::raytracing::instance_acceleration_structure",
    };
    match count {
        1 => writeln!(text, "    {ty} unused{id} [[id({id})]];"),
        _ if kind == ArgumentKind::Buffer => {
            writeln!(text, "    {ty} unused{id} [[id({id})]] [{count}];")
        }
        _ => writeln!(text, "    metal::array<{ty}, {count}> unused{id} [[id({id})]];"),
    }
}
