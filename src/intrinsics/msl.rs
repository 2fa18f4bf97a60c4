//! Intrinsics in MSL: each placeholder's definition gets another body.

use naga::{Function, ImageDimension, Module, ScalarKind};

use super::{
    ImageAtomic, Intrinsic, Level, Sample, TextureTraits,
    placeholder::{AtomicOperands, SampleOperands, Shape},
    placeholders,
};
use crate::{Error, ErrorKind, Result, limits::names};

/// The version of MSL that each feature in `module` needs, with what an error calls the feature.
pub(crate) fn versions(module: &Module) -> impl Iterator<Item = ((u8, u8), &'static str)> {
    let rows = placeholders(module).map(|(_, intrinsic)| intrinsic.row());
    let texel_buffers = has_texel_buffer(module).then_some(((2, 1), "a texel buffer"));
    rows.map(|row| (row.msl_version, row.feature)).chain(texel_buffers)
}

fn has_texel_buffer(module: &Module) -> bool {
    module.global_variables.iter().any(|(_, global)| TextureTraits::of(global).is_texel_buffer)
}

/// What is left to do once naga has written the module.
#[derive(Default)]
pub(crate) struct Pending {
    definitions: Vec<Definition>,
    /// What the names of texel buffers contain, and no others.
    texel_buffer_tag: Option<String>,
}

struct Definition {
    name: String,
    intrinsic: Intrinsic,
    shape: Option<Shape>,
    is_signed: bool,
}

/// Gives placeholders and texel buffers names by which their declarations can be found. Nothing
/// recognizes them in `module` afterwards. Its `ModuleInfo` stays valid.
pub(crate) fn prepare(module: &mut Module) -> Pending {
    let found: Vec<_> = placeholders(module).collect();
    let texel_buffer_tag = has_texel_buffer(module).then(|| unused_word(module, "TexelBuffer"));
    let rename = |name: &mut String| {
        let (own, traits) = TextureTraits::split(name);
        match &texel_buffer_tag {
            Some(tag) if traits.is_texel_buffer => *name = format!("{own}_{tag}"),
            _ => name.truncate(own.len()),
        }
    };
    module.global_variables.iter_mut().flat_map(|(_, global)| &mut global.name).for_each(rename);

    let mut definitions = Vec::new();
    let prefix = if found.is_empty() { String::new() } else { unused_word(module, "intrinsic") };
    for (index, (handle, intrinsic)) in found.into_iter().enumerate() {
        let name = format!("{prefix}{index}_{}", intrinsic.row().name);
        let shape = Shape::of(module, &module.functions[handle].arguments);
        let is_signed = is_signed(module, &module.functions[handle]);
        let function = &mut module.functions[handle];
        function.arguments.iter_mut().flat_map(|each| &mut each.name).for_each(rename);
        function.name = Some(name.clone());
        definitions.push(Definition { name, intrinsic, shape, is_signed });
    }
    Pending { definitions, texel_buffer_tag }
}

fn is_signed(module: &Module, function: &Function) -> bool {
    let result = function.result.as_ref();
    result.and_then(|it| module.types[it.ty].inner.scalar_kind()) == Some(ScalarKind::Sint)
}

/// `word`, lengthened until no name contains it. naga never joins letters when it rewrites a name.
fn unused_word(module: &Module, word: &str) -> String {
    let rests = names::all(module).flat_map(|name| name.split(word).skip(1));
    let longest = rests.map(|rest| rest.len() - rest.trim_start_matches('X').len() + 1).max();
    format!("{word}{}", "X".repeat(longest.unwrap_or(0)))
}

impl Pending {
    /// Writes the bodies of the placeholders, and the types of the texel buffers.
    pub(crate) fn finish(self, code: &mut String) -> Result<()> {
        self.definitions.iter().try_for_each(|definition| definition.replace(code))?;
        if let Some(tag) = &self.texel_buffer_tag {
            // Each declaration has a line to itself.
            let retype = |line: &str| match line.contains(tag) {
                true => line
                    .replace("metal::texture1d<", "metal::texture_buffer<")
                    .replace("metal::access::sample>", "metal::access::read>"),
                false => line.to_owned(),
            };
            *code = code.split_inclusive('\n').map(retype).collect();
        }
        Ok(())
    }
}

impl Definition {
    fn replace(&self, code: &mut String) -> Result<()> {
        let feature = self.intrinsic.row().feature;
        let lost = || Error::new(ErrorKind::Internal, format!("{feature} was not written once"));
        // Only a definition breaks the line after its parenthesis.
        let head = format!(" {}(\n", self.name);
        let [(start, _)] = code.match_indices(&head).collect::<Vec<_>>()[..] else {
            return Err(lost());
        };
        let (parameters, rest) = code[start + head.len()..].split_once(") {\n").ok_or_else(lost)?;
        let body_start = code.len() - rest.len();
        let body_end = body_start + rest.find("\n}\n").ok_or_else(lost)?;
        let names =
            parameters.lines().filter_map(|line| line.trim_end_matches(',').rsplit(' ').next());
        let lines = self.body(&names.collect::<Vec<_>>()).ok_or_else(|| {
            let message = format!("{feature} cannot be written in MSL for this kind of texture");
            Error::new(ErrorKind::Unsupported, message).note("use a 2D texture")
        })?;
        code.replace_range(body_start..body_end, &format!("    {}", lines.replace('\n', "\n    ")));
        Ok(())
    }

    fn body(&self, parameters: &[&str]) -> Option<String> {
        Some(match (self.intrinsic, parameters) {
            (Intrinsic::TextureFence, [image, ..]) => format!("{image}.fence();"),
            (Intrinsic::PreciseTanh, [x, ..]) => format!("return metal::precise::tanh({x});"),
            (Intrinsic::PreciseAtan2, [y, x, ..]) => {
                format!("return metal::precise::atan2({y}, {x});")
            }
            (Intrinsic::VolatileZero, _) => "volatile uint _zero = 0u;\nreturn _zero;".into(),
            (Intrinsic::IsHelperInvocation, _) => "return metal::simd_is_helper_thread();".into(),
            (Intrinsic::QueryLevel, [image, sampler, at, ..])
                if self.shape?.dimension != ImageDimension::D1 =>
            {
                let [clamped, unclamped] = ["clamped", "unclamped"]
                    .map(|kind| format!("{image}.calculate_{kind}_lod({sampler}, {at})"));
                format!("return metal::float2({clamped}, {unclamped});")
            }
            (Intrinsic::ImageAtomic(atomic), _) => self.image_atomic(atomic, parameters)?,
            (Intrinsic::Sample(kind), _) => sample(kind, self.shape?, parameters)?,
            _ => return None,
        })
    }

    fn image_atomic(&self, atomic: ImageAtomic, parameters: &[&str]) -> Option<String> {
        use ImageAtomic::*;
        let shape = self.shape?;
        let AtomicOperands { image, coordinate, layer, value, expected } =
            AtomicOperands::of(atomic, shape, parameters)?;
        let mut at = match shape.dimension {
            ImageDimension::D1 => format!("uint({coordinate})"),
            ImageDimension::D3 => format!("metal::uint3({coordinate})"),
            _ => format!("metal::uint2({coordinate})"),
        };
        at.extend(layer.map(|layer| format!(", uint({layer})")));
        let (own, other) = if self.is_signed { ("int", "uint") } else { ("uint", "int") };
        let swap = |new: &str| {
            format!("{image}.atomic_compare_exchange_weak({at}, &_found, metal::{own}4({new}))")
        };
        let method = |name| format!("{image}.atomic_{name}({at}, metal::{own}4({value}));");
        let operation = match (atomic, self.is_signed) {
            (Add, _) => method("fetch_add"),
            (And, _) => method("fetch_and"),
            (Or, _) => method("fetch_or"),
            (Xor, _) => method("fetch_xor"),
            (Exchange, _) => method("exchange"),
            (SignedMin, true) | (UnsignedMin, false) => method("fetch_min"),
            (SignedMax, true) | (UnsignedMax, false) => method("fetch_max"),
            // Metal's exchange may fail though the values are equal.
            (CompareExchange, _) => {
                let (expected, swap) = (expected?, swap(value));
                format!(
                    "metal::{own}4({expected});\nwhile (!{swap} && _found.x == {expected}) {{}}"
                )
            }
            // Metal compares by the sign of the texture's type.
            (SignedMin | UnsignedMin | SignedMax | UnsignedMax, _) => {
                let pick = if matches!(atomic, SignedMin | UnsignedMin) { "min" } else { "max" };
                let picked = format!("{own}(metal::{pick}({other}(_found.x), {other}({value})))");
                format!("{image}.atomic_load({at});\nwhile (!{}) {{}}", swap(&picked))
            }
        };
        // The fence lets a plain read see the new value.
        Some(format!("metal::{own}4 _found = {operation}\n{image}.fence();\nreturn _found.x;"))
    }
}

fn sample(kind: Sample, shape: Shape, parameters: &[&str]) -> Option<String> {
    let it = SampleOperands::of(kind, shape, parameters)?;
    let mut arguments = vec![it.sampler.to_owned(), it.coordinate.to_owned()];
    arguments.extend(it.layer.map(|layer| format!("uint({layer})")));
    arguments.extend(it.reference.map(str::to_owned));
    let gradient = match shape.dimension {
        ImageDimension::D1 => return None,
        ImageDimension::D2 => "gradient2d",
        ImageDimension::D3 => "gradient3d",
        ImageDimension::Cube => "gradientcube",
    };
    arguments.push(match it.gradient_y {
        Some(y) => format!("metal::{gradient}({}, {y})", it.level),
        None if kind.level == Level::Exact => format!("metal::level({})", it.level),
        None => format!("metal::bias({})", it.level),
    });
    arguments.extend(it.lowest_level.map(|level| format!("metal::min_lod_clamp({level})")));
    arguments.extend(it.offset.map(str::to_owned));
    let method = if kind.compares { "sample_compare" } else { "sample" };
    Some(format!("return {}.{method}({});", it.image, arguments.join(", ")))
}
