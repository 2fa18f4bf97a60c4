//! How fields of naga's types, and others that JSON lacks, are saved. For `#[serde(with)]`.

use std::{
    collections::BTreeSet,
    sync::{Mutex, PoisonError},
};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// A `ResourceBinding`.
#[derive(Serialize, Deserialize)]
#[serde(remote = "naga::ResourceBinding")]
pub(crate) struct Binding {
    group: u32,
    binding: u32,
}

/// A `ShaderStage`, by its name.
pub(crate) mod stage {
    use naga::ShaderStage::{self, *};

    use super::{Deserialize, Deserializer, Error, Serializer};
    use crate::ir::stage_name;

    pub(crate) fn serialize<S: Serializer>(stage: &ShaderStage, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(stage_name(*stage))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<ShaderStage, D::Error> {
        let name = String::deserialize(from)?;
        [Vertex, Fragment, Compute, Task, Mesh, RayGeneration, Miss, AnyHit, ClosestHit]
            .into_iter()
            .find(|&stage| stage_name(stage) == name)
            .ok_or_else(|| Error::custom(format_args!("unknown stage `{name}`")))
    }
}

/// The values of overrides, sorted by name. Infinities and NaN, which JSON lacks, are strings.
pub(crate) mod overrides {
    use std::collections::BTreeMap;

    use super::{Deserialize, Deserializer, Error, Serialize, Serializer};
    use crate::passes::overrides::Values;

    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Number {
        Finite(f64),
        NonFinite(String),
    }

    pub(crate) fn serialize<S: Serializer>(values: &Values, to: S) -> Result<S::Ok, S::Error> {
        let number = |value: f64| match value.is_finite() {
            true => Number::Finite(value),
            false => Number::NonFinite(value.to_string()),
        };
        let sorted: BTreeMap<_, _> =
            values.iter().map(|(name, &value)| (name, number(value))).collect();
        sorted.serialize(to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Values, D::Error> {
        let value = |(name, number)| match number {
            Number::Finite(value) => Ok((name, value)),
            Number::NonFinite(text) => Ok((name, text.parse().map_err(Error::custom)?)),
        };
        BTreeMap::<String, Number>::deserialize(from)?.into_iter().map(value).collect()
    }
}

/// The lengths of binding arrays, as a list: a key in JSON can only be a string.
pub(crate) mod binding_array_counts {
    use std::num::NonZeroU32;

    use naga::ResourceBinding;

    use super::{Deserialize, Deserializer, Serialize, Serializer};
    use crate::passes::robustness::BindingArrayCounts as Counts;

    #[derive(Serialize, Deserialize)]
    struct Count {
        group: u32,
        binding: u32,
        count: NonZeroU32,
    }

    pub(crate) fn serialize<S: Serializer>(counts: &Counts, to: S) -> Result<S::Ok, S::Error> {
        let entry = |(&ResourceBinding { group, binding }, &count)| Count { group, binding, count };
        to.collect_seq(counts.iter().map(entry))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Counts, D::Error> {
        let entry = |Count { group, binding, count }| (ResourceBinding { group, binding }, count);
        Ok(Vec::deserialize(from)?.into_iter().map(entry).collect())
    }
}

/// Names of Vulkan's features or extensions. Each distinct name is allocated once, and never freed.
pub(crate) fn static_names<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<BTreeSet<&'static str>, D::Error> {
    static INTERNED: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let names = Vec::<String>::deserialize(from)?;
    let mut interned = INTERNED.lock().unwrap_or_else(PoisonError::into_inner);
    let intern = |name: String| {
        let name = interned.get(name.as_str()).copied().unwrap_or_else(|| name.leak());
        interned.insert(name);
        name
    };
    Ok(names.into_iter().map(intern).collect())
}
