//! One stage of a pipeline: its code, and an explicit list of its inputs and outputs.
//!
//! A pass that changes the interface calls [`Stage::edit`], and writes code that runs before or
//! after the shader's own. The edits accumulate, and the entry point is generated once from all of
//! them.

mod body;
mod builtins;
mod composites;
mod extra_builtins;
mod interface;
mod leaf;
pub(crate) mod primitive;
mod requests;
mod wrapper;

use naga::{EntryPoint, Module, ShaderStage};

pub(crate) use self::{
    body::needs_own_arguments,
    builtins::is_input_of,
    requests::{Request, RequestKind},
};
use self::{
    body::{Body, Epilogue},
    wrapper::Edited,
};
pub use self::{
    builtins::name as builtin_name,
    extra_builtins::ExtraBuiltIn,
    interface::Interface,
    leaf::{Leaf, LeafType, Port},
    primitive::{GeometryOutput, PrimitiveKind},
    requests::PassParameter,
    wrapper::{Outputs, Wrapper},
};
use crate::{
    Error, ErrorKind, Result,
    ir::{self, Builder},
};

/// A shader stage on its way through the passes. A [user's pass](crate::Pipeline::pass) is given one.
#[derive(Clone, Debug)]
pub struct Stage {
    module: Module,
    /// Which of the module's entry points this is.
    index: usize,
    interface: Interface,
    code: Code,
    requests: Vec<Request>,
    /// Whether the module holds something unused, such as the output struct of a replaced entry point.
    has_unused_items: bool,
    /// The first mistake of a pass in a method that returns no `Result`.
    mistake: Option<Error>,
}

/// Who wrote an entry point's function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The user. An edit turns it into an ordinary function, and calls that.
    User,
    /// This crate. It only passes values to and from the user's code, so an edit copies it.
    Generated,
}

#[derive(Clone, Debug)]
enum Code {
    /// The module holds the entry point.
    Complete(Origin),
    /// The module's entry point is empty until [`Stage::generate`] is called.
    Edited(Box<Edited>),
}

impl Stage {
    /// The stage for entry point `index` of `module`, whose [`Interface::of`] is `interface`.
    pub(crate) fn new(module: Module, index: usize, interface: Interface, origin: Origin) -> Self {
        let code = Code::Complete(origin);
        Self {
            module,
            index,
            interface,
            code,
            requests: Vec::new(),
            has_unused_items: false,
            mistake: None,
        }
    }

    /// A stage that does nothing yet, in a `module` that has no entry point.
    pub(crate) fn empty(mut module: Module, name: String, kind: ShaderStage) -> Self {
        module.entry_points.push(EntryPoint {
            name,
            stage: kind,
            early_depth_test: None,
            workgroup_size: [0; 3],
            workgroup_size_overrides: None,
            function: naga::Function::default(),
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        });
        Self::new(module, 0, Interface::default(), Origin::Generated)
    }

    /// Runs `pass` on entry point `index` of `module`, in place.
    pub(crate) fn in_module<T>(
        module: &mut Module,
        index: usize,
        interface: Interface,
        origin: Origin,
        pass: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut stage = Self::new(std::mem::take(module), index, interface, origin);
        let report = pass(&mut stage);
        *module = stage.into_module();
        report
    }

    /// Runs `pass` on the only entry point of `module` that is of this `kind`, in place.
    pub(crate) fn only_in_module<T>(
        module: &mut Module,
        kind: ShaderStage,
        pass: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let index = ir::only_entry_point(module, kind)?;
        let interface = Interface::of(module, &module.entry_points[index])?;
        Self::in_module(module, index, interface, Origin::User, pass)
    }

    /// Which stage of the pipeline it is.
    pub fn kind(&self) -> ShaderStage {
        self.entry_point().stage
    }

    /// The name of its entry point.
    pub fn name(&self) -> &str {
        &self.entry_point().name
    }

    /// Its inputs and outputs, with the edits so far.
    pub fn interface(&self) -> &Interface {
        &self.interface
    }

    /// Adds code before or after the shader's, and changes the stage's inputs and outputs.
    ///
    /// What `edit` appends before [`Wrapper::run_shader`] runs before the shader and all earlier
    /// edits. What it appends afterwards runs after them, even if the shader returns early.
    ///
    /// ```
    /// use naga_pipeline::{Result, Stage, naga::BuiltIn, stage::Leaf};
    ///
    /// /// Keeps only the first sample of back faces.
    /// fn thin_back_faces(stage: &mut Stage) -> Result<()> {
    ///     stage.edit(|b, wrapper| {
    ///         let front = wrapper.builtin(b, BuiltIn::FrontFacing);
    ///         let outputs = wrapper.run_shader(b);
    ///         outputs.set(Leaf::builtin(BuiltIn::SampleMask), b.select(front, u32::MAX, 1_u32));
    ///     });
    ///     Ok(())
    /// }
    /// ```
    pub fn edit<T>(&mut self, edit: impl FnOnce(&Builder<'_>, &mut Wrapper) -> T) -> T {
        self.wrap(Epilogue::Possible, edit)
    }

    /// Like [`edit`](Self::edit), for code that only runs before the shader.
    pub(crate) fn prepend<T>(&mut self, edit: impl FnOnce(&Builder<'_>, &mut Wrapper) -> T) -> T {
        self.wrap(Epilogue::None, edit)
    }

    fn wrap<T>(
        &mut self,
        epilogue: Epilogue,
        edit: impl FnOnce(&Builder<'_>, &mut Wrapper) -> T,
    ) -> T {
        let body = match std::mem::replace(&mut self.code, Code::Complete(Origin::Generated)) {
            Code::Edited(earlier) => Body::earlier_edits(*earlier),
            Code::Complete(origin) => {
                self.has_unused_items |= origin == Origin::Generated;
                Body::take(&mut self.module, self.index, origin, epilogue)
            }
        };
        let (mut edited, report) = Edited::new(&mut self.module, &mut self.interface, body, edit);
        if !edited.has_only_own_handles() {
            let error = Error::new(ErrorKind::Pass, "an edit uses a value of some other code")
                .note("a `Value` can only be used in the call of `Stage::edit` that made it");
            self.mistake.get_or_insert(error);
            edited = Edited::invalid();
        }
        self.code = Code::Edited(Box::new(edited));
        report
    }

    /// Changes the stage's code as a whole module, for instance with [`ir::rewrite`].
    ///
    /// Fails, and changes nothing, if `edit` leaves the module invalid, adds an override, or does not
    /// keep its one entry point.
    pub fn edit_module<T>(&mut self, edit: impl FnOnce(&mut Module) -> T) -> Result<T> {
        self.mistake.clone().map_or(Ok(()), Err)?;
        self.generate();
        let kind = self.kind();
        let mut module = self.module.clone();
        let report = edit(&mut module);
        crate::limits::module::check(&module, ExtraBuiltIn::END_OF_LOCATIONS)?;
        ir::validate(&module)?;
        if !matches!(&module.entry_points[..], [only] if only.stage == kind) {
            let message =
                format!("the module must keep its one {} entry point", ir::stage_name(kind));
            return Err(Error::new(ErrorKind::EntryPoint, message));
        }
        if module.overrides.len() > self.module.overrides.len() {
            return Err(Error::new(ErrorKind::Override, "a pass cannot add an override").note(
                "use a literal, or `Stage::add_parameter` for a value that changes per draw",
            ));
        }
        self.interface = Interface::of_stage(&module, &module.entry_points[0])?;
        crate::limits::module::break_up_deep_expressions(&mut module);
        self.module = module;
        self.code = Code::Complete(Origin::User);
        Ok(report)
    }

    /// Writes the entry point from the edits so far, if there are any.
    pub(crate) fn generate(&mut self) {
        match std::mem::replace(&mut self.code, Code::Complete(Origin::Generated)) {
            Code::Edited(edited) => edited.generate(&mut self.module, self.index, &self.interface),
            complete @ Code::Complete(_) => self.code = complete,
        }
    }

    /// Gives a vertex, fragment or compute stage a flat entry point, even if no pass edits it.
    pub(crate) fn flatten(&mut self) {
        let is_users = matches!(self.code, Code::Complete(Origin::User));
        if is_users
            && has_interface(self.kind())
            && !needs_own_arguments(&self.module, self.entry_point())
        {
            self.edit(|_, _| ());
        }
    }

    /// Notes that a pass has left unused items in the module. Removing them now would change handles.
    pub(crate) fn compact_later(&mut self) {
        self.has_unused_items = true;
    }

    /// Generates the entry point, and removes what the passes have left unused.
    pub(crate) fn compact(&mut self) {
        self.generate();
        if std::mem::take(&mut self.has_unused_items) {
            self.module = ir::extract(&self.module, self.entry_point());
        }
    }

    /// The module, with its entry point generated.
    pub(crate) fn into_module(mut self) -> Module {
        self.generate();
        self.module
    }

    /// The module. Between an edit and [`generate`](Self::generate), its entry point is empty.
    pub(crate) fn module(&self) -> &Module {
        &self.module
    }

    /// Like [`module`](Self::module), for a pass that keeps the interface, and that keeps all
    /// handles if there are edits to generate.
    pub(crate) fn module_mut(&mut self) -> &mut Module {
        &mut self.module
    }

    /// The entry point's attributes.
    pub(crate) fn entry_point(&self) -> &EntryPoint {
        &self.module.entry_points[self.index]
    }
}

/// Whether passes can edit the interface of such a stage. Mesh, task and ray tracing stages keep
/// their entry point as it was written.
pub(crate) fn has_interface(kind: ShaderStage) -> bool {
    matches!(kind, ShaderStage::Vertex | ShaderStage::Fragment | ShaderStage::Compute)
}
