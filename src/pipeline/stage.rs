//! One stage on its way through the passes.

use naga::{EntryPoint, Expression, Module, ShaderStage, Span};

use super::{ClipPlanes, Inspector, State};
use crate::{
    Entry, Error, ErrorKind, Result, Shader, ir,
    passes::{
        clip_distances::find_member,
        entry_point_io::{Interface, has_wrapper},
    },
};

/// A module with one entry point, and where it came from.
pub(super) struct Stage<'a> {
    pub(super) module: Module,
    pub(super) shader: &'a Shader,
    inspector: Option<Inspector<'a>>,
    output_structs_made: u32,
}

impl<'a> Stage<'a> {
    /// Copies `entry` out of its shader. It must be of the stage that is `wanted`, if one is.
    pub(super) fn extract(
        entry: Entry<'a>,
        wanted: Option<ShaderStage>,
        state: &State,
        inspector: Option<Inspector<'a>>,
    ) -> Result<Self> {
        let shader = entry.shader;
        if let Some(wanted) = wanted.filter(|&wanted| wanted != entry.stage()) {
            let (name, stage, wanted) =
                (entry.name(), ir::stage_name(entry.stage()), ir::stage_name(wanted));
            let message =
                format!("`{name}` is a {stage} entry point, where a {wanted} one is needed");
            return Err(Error::new(ErrorKind::EntryPoint, message));
        }
        #[cfg(feature = "spv-in")]
        let specialized = shader.specialized(&state.overrides)?;
        #[cfg(feature = "spv-in")]
        let entry = match &specialized {
            Some(specialized) => specialized.find_entry(Some(entry.name()), Some(entry.stage()))?,
            None => entry,
        };
        let module = match &state.clip.planes {
            ClipPlanes::Member(name) if entry.stage() == ShaderStage::Vertex => {
                extract_with_mask(entry, name).map_err(|error| shader.locate(error))?
            }
            _ => entry.extract(),
        };
        Ok(Self::new(module, shader, inspector))
    }

    /// A fragment stage that does nothing, for the passes to add to.
    pub(super) fn empty_fragment(vertex: &Self) -> Self {
        let mut module = Module::default();
        module.entry_points.push(EntryPoint {
            name: "depth_only".to_owned(),
            stage: ShaderStage::Fragment,
            early_depth_test: None,
            workgroup_size: [0; 3],
            workgroup_size_overrides: None,
            function: naga::Function::default(),
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        });
        Self::new(module, vertex.shader, vertex.inspector)
    }

    fn new(module: Module, shader: &'a Shader, inspector: Option<Inspector<'a>>) -> Self {
        inspector.inspect(|inspect| inspect("extract", &module));
        Self { module, shader, inspector, output_structs_made: 0 }
    }

    pub(super) fn entry_point(&self) -> &EntryPoint {
        &self.module.entry_points[0]
    }

    pub(super) fn is(&self, stage: ShaderStage) -> bool {
        self.entry_point().stage == stage
    }

    pub(super) fn has_wrapper(&self) -> bool {
        has_wrapper(&self.module, self.entry_point())
    }

    /// How many passes have given the entry point another result type.
    pub(super) fn output_structs_made(&self) -> u32 {
        self.output_structs_made
    }

    pub(super) fn interface(&self) -> Result<Interface> {
        self.check(|module| Interface::of(module, self.entry_point()))
    }

    /// Runs a pass, and has its errors quote the source.
    pub(super) fn run<T>(
        &mut self,
        name: &str,
        pass: impl FnOnce(&mut Module) -> Result<T>,
    ) -> Result<T> {
        let outputs = |stage: &Self| stage.entry_point().function.result.as_ref().map(|all| all.ty);
        let before = outputs(self);
        let report = pass(&mut self.module).map_err(|error| self.shader.locate(error))?;
        self.output_structs_made += u32::from(outputs(self) != before);
        self.inspector.inspect(|inspect| inspect(name, &self.module));
        Ok(report)
    }

    /// Like [`run`](Self::run), for what only looks at the module.
    pub(super) fn check<T>(&self, look: impl FnOnce(&Module) -> Result<T>) -> Result<T> {
        look(&self.module).map_err(|error| self.shader.locate(error))
    }
}

/// The shader need not use the uniform that holds the mask of clip planes, so this feigns a use.
fn extract_with_mask(entry: Entry<'_>, member: &str) -> Result<Module> {
    let module = entry.shader.module();
    let mask = find_member(module, member)?.ok_or_else(|| {
        let message = format!(
            "the vertex shader has no uniform or immediate `{member}` to switch clip planes"
        );
        Error::new(ErrorKind::PipelineState, message)
            .note("name a `u32` or `i32` as `member` or `variable.member`")
    })?;
    let mut entry_point = entry.entry_point.clone();
    let function = &mut entry_point.function;
    let feigned =
        function.expressions.append(Expression::GlobalVariable(mask.variable), Span::UNDEFINED);
    function.named_expressions.insert(feigned, "clip_planes".to_owned());
    Ok(ir::extract(module, &entry_point))
}
