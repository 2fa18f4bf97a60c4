//! Proves that a workgroup variable is written before it is read, by running the start of the shader
//! for all invocations of a workgroup at once.
//!
//! Local ids are known, so the indices and conditions that are computed from them are too. A variable
//! is initialized once every element that can be read has been stored to, and all invocations have
//! passed a barrier since. Code that cannot be followed is skipped: it may read, but writes nothing.

mod jumps;
mod progress;
mod values;

use naga::{Expression, FastHashMap, Module, Statement};

use self::{
    jumps::{Caught, Jumps, Target, may_jump_out},
    progress::{Progress, Watched},
    values::Frame,
};
use super::{
    lanes::{Lanes, Mask},
    reads::{self, Reads},
};
use crate::{
    ir::{
        FunctionId, Global, Value,
        walk::{self, Reference},
    },
    passes::safety::UnsignedDivision,
};

/// Past one of these, the variable is just zeroed. No device has larger workgroups or more memory.
const MOST_INVOCATIONS: u32 = 2048;
const MOST_ELEMENTS: u32 = 1 << 16;
const MOST_VARIABLES: usize = 32;

/// Statements and expressions that are looked at, and statements and calls inside one another.
const FUEL: u32 = 8192;
const MOST_DEPTH: u32 = 32;

/// Those of the variables in `read` that the entry point at `index` may read before it writes them.
pub(super) fn read_before_written(
    module: &Module,
    index: usize,
    reads: &Reads,
    mut read: Vec<Global>,
    unsigned_division: UnsignedDivision,
) -> Vec<Global> {
    let entry_point = &module.entry_points[index];
    let Some(invocations) =
        super::invocations(entry_point).filter(|&n| n <= MOST_INVOCATIONS && !read.is_empty())
    else {
        return read;
    };
    let watch = |&variable: &Global| {
        let dimensions = reads::dimensions(module, variable);
        let count = dimensions.iter().copied().try_fold(1, u32::checked_mul);
        let count = count.filter(|&count| count <= MOST_ELEMENTS)? as usize;
        let needed = reads.elements(variable, &dimensions);
        let progress = Progress { writers: vec![None; count], is_initialized: false };
        Some((Watched { variable, dimensions, needed, is_read_early: false }, progress))
    };
    let (watched, progress) = read.iter().take(MOST_VARIABLES).filter_map(watch).unzip();
    let mut simulation = Simulation {
        module,
        reads,
        unsigned_division,
        watched,
        progress,
        active: Mask::full(invocations as usize),
        privates: FastHashMap::default(),
        unknown_branches: 0,
        depth: 0,
        fuel: FUEL,
    };
    let inputs = entry_point.function.arguments.iter().map(|argument| {
        values::input(module, entry_point.workgroup_size, argument.ty, argument.binding.as_ref())
    });
    simulation.call(FunctionId::EntryPoint(index), inputs.collect());
    let is_safe = |each: &Watched, variable| each.variable == variable && !each.is_read_early;
    read.retain(|&variable| !simulation.watched.iter().any(|each| is_safe(each, variable)));
    read
}

/// It is no longer known which invocations run. The statement around this point is skipped instead.
struct Lost;

type Followed = Result<(), Lost>;

struct Simulation<'a> {
    module: &'a Module,
    reads: &'a Reads,
    unsigned_division: UnsignedDivision,
    watched: Vec<Watched>,
    /// For each of `watched`.
    progress: Vec<Progress>,
    /// The invocations that run the code at hand, if they take the unknown branches around it.
    active: Mask,
    /// One that is missing is unknown.
    privates: FastHashMap<Global, Lanes>,
    unknown_branches: u32,
    depth: u32,
    fuel: u32,
}

impl Simulation<'_> {
    fn spend(&mut self, amount: u32) {
        self.fuel = self.fuel.saturating_sub(amount);
    }

    fn new_target(&self) -> Target {
        let mut arrived = self.active.clone();
        arrived.take();
        Target { arrived, fallback: None }
    }

    fn is_whole_workgroup(&self) -> bool {
        self.unknown_branches == 0 && self.active.is_full()
    }

    fn call(&mut self, id: FunctionId, arguments: Vec<Lanes>) {
        let function = id.get(self.module);
        let callers = self.active.clone();
        let mut jumps = Jumps { innermost: None, function: self.new_target() };
        let followed = self.block(&mut Frame::new(function, arguments), &mut jumps, &function.body);
        if followed.is_err() {
            self.note_reads_of_function(id);
        }
        if followed.is_err() || jumps.function.fallback.is_some() {
            self.privates.clear();
        }
        self.fall_back(jumps.function.fallback);
        self.active = callers;
    }

    fn block(&mut self, frame: &mut Frame<'_>, jumps: &mut Jumps, block: &[Statement]) -> Followed {
        for statement in block {
            if self.active.is_empty() {
                break;
            }
            let is_decided = |(watched, progress): (&Watched, &Progress)| {
                watched.is_read_early || progress.is_initialized
            };
            if self.fuel == 0
                || self.depth == MOST_DEPTH
                || self.watched.iter().zip(&self.progress).all(is_decided)
            {
                return Err(Lost);
            }
            self.fuel -= 1;
            self.depth += 1;
            let followed = self.statement(frame, jumps, statement);
            self.depth -= 1;
            followed?;
        }
        Ok(())
    }

    fn statement(
        &mut self,
        frame: &mut Frame<'_>,
        jumps: &mut Jumps,
        statement: &Statement,
    ) -> Followed {
        let function = frame.function;
        reads::pointers_read(self.module, function, statement, |variable, _| {
            self.note_read(variable)
        });
        match *statement {
            Statement::Emit(ref range) => {
                for value in range.clone() {
                    self.spend(1);
                    if let Expression::Load { pointer } = function.expressions[value] {
                        self.load_variable(frame, value, pointer);
                    }
                }
            }
            Statement::Store { pointer, value } => {
                self.store_element(frame, pointer);
                self.store_variable(frame, pointer, value);
            }
            Statement::ControlBarrier(flags) => self.barrier(flags),
            Statement::Call { function, ref arguments, .. } => {
                let values = arguments.iter().map(|&each| self.evaluate(frame, each)).collect();
                self.call(FunctionId::Ordinary(function), values);
                self.clobber_operands(frame, statement);
            }
            Statement::Block(ref block) => self.block(frame, jumps, block)?,
            Statement::If { condition, ref accept, ref reject } => {
                match self.evaluate(frame, condition) {
                    known if known.is_known() => {
                        let others = self.active.split_off(&known);
                        self.block(frame, jumps, accept)?;
                        let accepted = std::mem::replace(&mut self.active, others);
                        self.block(frame, jumps, reject)?;
                        self.active.add(&accepted);
                    }
                    unknown => {
                        self.unknown_branch(frame, jumps, statement, &unknown, [accept, reject])?
                    }
                }
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                let entering = self.active.clone();
                let outer = jumps.innermost.replace([self.new_target(), self.new_target()]);
                let followed = self.iterate(frame, jumps, body, continuing, break_if);
                let Some([end, _]) = std::mem::replace(&mut jumps.innermost, outer) else {
                    return Err(Lost);
                };
                if followed.is_ok() && end.fallback.is_none() {
                    self.active = end.arrived;
                    return Ok(());
                }
                // Later iterations see the progress of this one. The code after the loop may not.
                let skipped = self.skip(frame, statement);
                self.fall_back(end.fallback);
                self.active = entering;
                skipped?;
            }
            Statement::Break | Statement::Continue | Statement::Return { .. } => {
                jumps.target(statement).ok_or(Lost)?.arrived.add(&self.active.take());
            }
            Statement::Switch { .. } => self.skip(frame, statement)?,
            _ => self.clobber_operands(frame, statement),
        }
        Ok(())
    }

    fn iterate(
        &mut self,
        frame: &mut Frame<'_>,
        jumps: &mut Jumps,
        body: &[Statement],
        continuing: &[Statement],
        break_if: Option<Value>,
    ) -> Followed {
        while !self.active.is_empty() {
            self.fuel = self.fuel.checked_sub(1).ok_or(Lost)?;
            self.block(frame, jumps, body)?;
            let [end, next] = jumps.innermost.as_mut().ok_or(Lost)?;
            // After an exit of unknown outcome, there is no telling how many iterations follow.
            if end.fallback.is_some() {
                return Err(Lost);
            }
            self.active.add(&next.arrived.take());
            self.block(frame, jumps, continuing)?;
            if let Some(condition) = break_if {
                let condition = Some(self.evaluate(frame, condition)).filter(Lanes::is_known);
                let staying = self.active.split_off(&condition.ok_or(Lost)?);
                let leaving = std::mem::replace(&mut self.active, staying);
                jumps.target(&Statement::Break).ok_or(Lost)?.arrived.add(&leaving);
            }
        }
        Ok(())
    }

    fn unknown_branch(
        &mut self,
        frame: &mut Frame<'_>,
        jumps: &mut Jumps,
        statement: &Statement,
        condition: &Lanes,
        branches: [&naga::Block; 2],
    ) -> Followed {
        // `if tile >= count { break; }`: either all leave, or all go on.
        if let [[exit @ (Statement::Break | Statement::Return { .. })], other]
        | [other, [exit @ (Statement::Break | Statement::Return { .. })]] =
            branches.map(|block| &block[..])
            && condition.is_uniform()
            && self.is_whole_workgroup()
        {
            let target = jumps.target(exit).ok_or(Lost)?;
            target.fallback.get_or_insert_with(|| self.progress.clone());
            return self.block(frame, jumps, other);
        }

        // `if id < count { tile[i] = x; } else { tile[i] = 0; }`: a store counts if the same
        // invocation makes it in both branches.
        self.skip(frame, statement)?;
        let (before, active) = (self.progress.clone(), self.active.clone());
        self.spend(before.iter().map(|each| each.writers.len() as u32 / 256).sum());
        self.unknown_branches += 1;
        let [accepted, rejected] = branches.map(|block| {
            let followed = self.block(frame, jumps, block);
            self.active.clone_from(&active);
            let progress = std::mem::replace(&mut self.progress, before.clone());
            // This forgets what the branch has stored to variables.
            self.skip(frame, statement).and(followed).map(|()| progress)
        });
        self.unknown_branches -= 1;
        if let (Ok(accepted), Ok(rejected)) = (accepted, rejected) {
            for ((own, one), other) in self.progress.iter_mut().zip(accepted).zip(rejected) {
                for ((own, one), other) in
                    own.writers.iter_mut().zip(one.writers).zip(other.writers)
                {
                    *own = own.or(one.filter(|_| one == other));
                }
            }
        }
        Ok(())
    }

    /// Allows for all that `statement` may do, without running it.
    fn skip(&mut self, frame: &mut Frame<'_>, statement: &Statement) -> Followed {
        let function = frame.function;
        let mut callees = naga::FastHashSet::default();
        for inner in walk::statements(std::slice::from_ref(statement)) {
            self.spend(1);
            reads::pointers_read(self.module, function, inner, |variable, _| {
                self.note_read(variable)
            });
            match *inner {
                Statement::Store { pointer, .. } => self.clobber(frame, pointer),
                Statement::Call { function, .. } if callees.insert(function) => {
                    self.note_reads_of_function(FunctionId::Ordinary(function));
                    self.privates.clear();
                    self.clobber_operands(frame, inner);
                }
                _ => self.clobber_operands(frame, inner),
            }
        }
        if may_jump_out(statement, Caught::default()) { Err(Lost) } else { Ok(()) }
    }

    /// For a statement that may store through the pointers that it is given.
    fn clobber_operands(&mut self, frame: &mut Frame<'_>, statement: &Statement) {
        if !walk::has_blocks(statement) {
            walk::statement(&mut statement.clone(), |reference| {
                if let Reference::Operand(&mut operand) = reference {
                    self.clobber(frame, operand);
                }
            });
        }
    }
}
