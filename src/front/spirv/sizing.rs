//! Reading a module again, for other values of the constants that size it.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use naga::Module;

use crate::passes::overrides::{Values, is_called};

/// SPIR-V in which specialization constants went into the size of an array or a workgroup.
///
/// The module that was read has them as overrides, but has those sizes as plain numbers.
#[derive(Clone, Debug)]
pub(crate) struct Sizing {
    pub(crate) bytes: Arc<[u8]>,
    spec_ids: BTreeSet<u32>,
}

/// Values of specialization constants, by id. The others have their defaults.
pub(crate) type Specialization = BTreeMap<u32, f64>;

impl Sizing {
    pub(super) fn new(bytes: &[u8], spec_ids: BTreeSet<u32>) -> Option<Self> {
        (!spec_ids.is_empty()).then(|| Self { bytes: bytes.into(), spec_ids })
    }

    /// What to read the bytes with, unless `values` leave the sizes in `module` as they are.
    pub(crate) fn specialization(
        &self,
        module: &Module,
        values: &Values,
    ) -> Option<Specialization> {
        let given = module.overrides.iter().filter_map(|(_, constant)| {
            let (_, &value) = values.iter().find(|(key, _)| is_called(constant, key))?;
            Some((constant.id?.into(), value))
        });
        let given: Specialization = given.collect();
        given.keys().any(|id| self.spec_ids.contains(id)).then_some(given)
    }
}
